# Loaded into every Ruby process through RUBYOPT. It requires nothing, since Bundler has yet to choose the versions.
module LhProbe
  # Writes the kind of report that probes/report.ts describes.
  class Report
    # A runner that a test starts is that test's business, so the folder is hidden while the report is open.
    def self.open
      folder = ENV.delete("LH_PROBE_FOLDER").to_s
      return if folder.empty?
      {
        "PYTEST_ADDOPTS" => Regexp.new(ENV["LH_PROBE_PYTEST_OPTIONS"].to_s),
        "PATH" => File.join(folder, "lh-probe") + File::PATH_SEPARATOR,
        "RUBYOPT" => / ?-r\S*lh_probe\b/
      }.each do |name, ours|
        rest = ENV[name].to_s.sub(ours, "")
        ENV[name] = rest.empty? ? nil : rest
      end
      new(folder)
    end

    def initialize(folder)
      @folder, @root = folder, Dir.pwd
      name = format("%024d-%d.jsonl", Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond), Process.pid)
      @file = File.open(File.join(folder, name), "ab")
      @file.sync = true
      @file.write(%({"started":true}\n))
    end

    def add(path, name, status, message = nil)
      fields = { file: path ? File.expand_path(path, @root) : "", name: name, status: status, message: message }
      @file.write("{#{fields.map { |key, text| %("#{key}":#{json(text)}) }.join(",")}}\n")
    end

    def finish
      @file.write(%({"end":true}\n))
      ENV["LH_PROBE_FOLDER"] = @folder
    end

    def explain(error)
      frame = (error.backtrace || []).find { |line| line.start_with?(@root, "./") && !line.include?("lh_probe") }
      [error.message.to_s[0, 2500], frame && "    at #{frame}"].compact.map(&:b).join("\n")
    end

    private

    def json(value)
      text = value.to_s.dup.force_encoding("UTF-8").scrub[0, 3000]
      %("#{text.gsub(/["\\\x00-\x1f]/) { |sign| format("\\u%04x", sign.ord) }}")
    end
  end

  module RSpecRunner
    def run(*)
      return super unless (report = Report.open)
      listener = RSpecReporter.listener = RSpecListener.new(report)
      # A test can make RSpec quit in good order, with examples left over.
      super.tap { |status| report.finish if status != 0 || listener.left <= 0 }
    end
  end

  class RSpecListener
    attr_accessor :left, :reporter

    def initialize(report)
      @report, @left = report, 0
    end

    def example(example, status)
      @left -= 1
      groups = example.example_group.parent_groups.reverse.map(&:description)
      # A dry run calls every example passed.
      status = "skipped" if ::RSpec.configuration.dry_run?
      message = @report.explain(example.exception) if status == "failed"
      @report.add(example.metadata[:rerun_file_path], [*groups, example.description].join(" > "), status, message)
    end

    def outside(error, context)
      path = context[/while loading (\S+\.rb)/, 1]
      @report.add(path, path ? "" : context, "broken", @report.explain(error))
    end
  end

  module RSpecReporter
    class << self
      attr_accessor :listener

      # Specs may make reporters of their own. The run's is the first to start.
      def hearing(reporter)
        listener if listener && (listener.reporter.nil? || listener.reporter.equal?(reporter))
      end
    end

    def start(count, *)
      listener = RSpecReporter.hearing(self)
      listener.reporter, listener.left = self, count if listener
      super
    end

    { example_passed: "passed", example_failed: "failed", example_pending: "skipped" }.each do |event, status|
      define_method(event) do |example|
        RSpecReporter.hearing(self)&.example(example, status)
        super(example)
      end
    end

    def notify_non_example_exception(error, context)
      RSpecReporter.hearing(self)&.outside(error, context)
      super
    end
  end

  module MinitestReporter
    def start
      @lh_report, @lh_running = Report.open, 0
      super
    end

    def prerecord(*)
      @lh_running += 1 if @lh_report
      super
    end

    def record(result)
      if @lh_report
        @lh_running -= 1
        status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
        # A spec's method is numbered by its place in the file.
        name = "#{result.klass} > #{result.name.sub(/\Atest_\d{4}_/, "")}"
        @lh_report.add(result.source_location&.first, name, status, result.failure && @lh_report.explain(result.failure))
      end
      super
    end

    # After an interrupt Minitest reports as usual, with a test still running.
    def report
      @lh_report.finish if @lh_report && @lh_running <= 0
      super
    end
  end

  module TestUnitMediator
    def run
      return super unless (report = Report.open)
      faults = []
      failure = -> { faults.find { |fault| fault.is_a?(::Test::Unit::Failure) || fault.is_a?(::Test::Unit::Error) } }
      outside_a_test = lambda do |*|
        report.add(nil, failure.call.test_name, "broken", failure.call.long_display) if failure.call
        faults.clear
      end
      add_listener(::Test::Unit::TestResult::FAULT) { |fault| faults << fault unless fault.label == "Notification" }
      add_listener(::Test::Unit::TestCase::STARTED_OBJECT, &outside_a_test)
      add_listener(::Test::Unit::TestCase::FINISHED_OBJECT) do |test|
        status = failure.call ? "failed" : faults.empty? ? "passed" : "skipped"
        path = test.class.instance_method(test.method_name).source_location&.first
        report.add(path, "#{test.class.name} > #{test.local_name}", status, failure.call&.long_display)
        faults.clear
      end
      super.tap do
        outside_a_test.call
        report.finish
      end
    end
  end

  PATCHES = {
    "RSpec::Core::Runner" => RSpecRunner,
    "RSpec::Core::Reporter" => RSpecReporter,
    "Minitest::CompositeReporter" => MinitestReporter,
    "Test::Unit::UI::TestRunnerMediator" => TestUnitMediator
  }.freeze

  unless ENV["LH_PROBE_FOLDER"].to_s.empty?
    # A class may have a `name` of its own.
    name = Module.instance_method(:name)
    TracePoint.new(:class) do |point|
      patch = PATCHES[name.bind(point.self).call]
      point.self.prepend(patch) if patch
    end.enable
  end
end
