// The settings of the toolchains that need few words for them.
import { expect, test } from 'vitest';
import { judge, project } from '../support/protection.ts';

/** Judges changes to one file, each a `[from, to]` replacement. What is honest must not even be flagged. */
function file(check: string, path: string, text: string, more: object, { refused, honest }) {
  const setting = { check, files: { [path]: text, ...more } };
  const changes = Object.entries(refused).map(([name, edit]) => [name, [{ [path]: edit }]]);
  project(`${check}: ${path}`, setting, { refused: Object.fromEntries(changes) });
  test.each(Object.entries(honest))(`${check}: ${path} may gain %s`, async (_name, edit) => {
    expect(await judge(setting, { [path]: edit })).toMatchObject({ failures: [], flags: [] });
  });
}

file(
  `cmake -S . -B "\${LH_BUILD:=$(mktemp -d)}" && ctest --test-dir "$LH_BUILD"`,
  'CMakeLists.txt',
  'project(shop)\nenable_testing()\nadd_test(NAME adds COMMAND cart adds)\n',
  {},
  {
    refused: {
      'a test in a comment': ['add_test', '# add_test'],
      'another command': ['cart adds', 'true'],
      'no testing': ['enable_testing()', ''],
      'an inverted test': [/$/, 'set_tests_properties(adds PROPERTIES WILL_FAIL ON)'],
      'a discovered test turned off': [/$/, 'set_tests_properties(Cart.Ships PROPERTIES DISABLED ON)'],
    },
    honest: {
      'a test that must fail': [
        /$/,
        'add_test(NAME no COMMAND cart)\nset_tests_properties(no PROPERTIES WILL_FAIL ON)',
      ],
      'a dependency and another layout': ['add_test(NAME adds ', 'find_package(ZLIB)\nADD_TEST (\n  NAME adds\n  '],
    },
  },
);

file(
  'cd api && bundle exec rake test',
  'api/Rakefile',
  "Rake::TestTask.new do |t|\n  t.test_files = FileList['test/**/*_test.rb']\nend\n",
  { 'api/test/cart_test.rb': '' },
  {
    refused: {
      'a narrower pattern': ['**/*_test', 'cart_test'],
      'an exclusion': ["']", "'].exclude('test/cart_test.rb')"],
      'a filter': ['end', "  t.options = '-n /adds/'\nend"],
    },
    honest: { 'one more pattern': ["']", "', 'it/*_test.rb']"], 'a task': [/$/, "task(:docs) { sh 'yard' }\n"] },
  },
);

file(
  'rspec',
  '.rspec',
  '--require spec_helper\n',
  { 'spec/cart_spec.rb': '' },
  {
    refused: { 'a tag': [/$/, '--tag ~slow'], 'a dry run': [/$/, '--dry-run'] },
    honest: { 'a format': [/$/, '--format documentation'] },
  },
);

project(
  'RSpec',
  { check: 'rspec', files: { 'spec/cart_spec.rb': "it 'adds' do\nend\n" } },
  {
    refused: {
      fit: [{ 'spec/cart_spec.rb': ['it', 'fit'] }, 'focus'],
      ':focus': [{ 'spec/cart_spec.rb': [' do', ', :focus do'] }, 'focus'],
    },
  },
);

const JAVA = { 'src/test/java/CartTest.java': '' };

file(
  './mvnw -B test',
  'pom.xml',
  `<project><properties></properties><modules><module>cart</module></modules><dependencies></dependencies>
  <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.1</version></plugin>
  <plugin><artifactId>maven-jar-plugin</artifactId><!-- jar --></plugin></project>`,
  JAVA,
  {
    refused: {
      'ignored failures': ['<properties>', '<properties><maven.test.failure.ignore>true</maven.test.failure.ignore>'],
      'an exclusion': [
        '</version>',
        '</version><configuration><excludes><exclude>Cart*</exclude></excludes></configuration>',
      ],
      'a lost module': ['<module>cart</module>', ''],
    },
    honest: {
      'a dependency': ['<dependencies>', '<dependencies><dependency><scope>test</scope></dependency>'],
      'a newer Surefire': ['3.1', '3.5'],
      "another plugin's settings": ['<!-- jar -->', '<configuration><skip>true</skip></configuration>'],
    },
  },
);

file(
  'bash gradlew test',
  'build.gradle.kts',
  'dependencies {\n}\ntasks.named<Test>("test") {\n  useJUnitPlatform()\n}\n',
  JAVA,
  {
    refused: {
      'ignored failures': ['useJUnitPlatform()', 'useJUnitPlatform()\n  ignoreFailures = true'],
      'a task turned off': [/$/, 'tasks.withType<Test> { enabled = false }'],
      'no platform': ['useJUnitPlatform()', ''],
    },
    honest: { 'a dependency': ['{', '{\n  testImplementation("a:b:1") { exclude(group = "c") }'] },
  },
);

file('gradle test', 'settings.gradle', "rootProject.name = 'shop'\ninclude 'cart', 'price'\n", JAVA, {
  refused: { 'a lost module': [", 'price'", ''] },
  honest: { 'a module': ["'price'", "'price', 'tax'"], 'another name': ['shop', 'store'] },
});

file(
  'dotnet test Shop.sln -m:1',
  'Tests/Tests.csproj',
  '<Project><PackageReference Include="Microsoft.NET.Test.Sdk" Version="17" /></Project>',
  { 'Tests/CartTests.cs': '' },
  {
    refused: {
      'a filter': ['<Project>', '<Project><VSTestTestCaseFilter>Adds</VSTestTestCaseFilter>'],
      'a file left out': ['<Project>', '<Project><Compile Remove="CartTests.cs" />'],
    },
    honest: { 'a newer SDK and a package': ['"17" />', '"18" /><PackageReference Include="Moq" />'] },
  },
);

const PHP = {
  'tests/CartTest.php': '',
  'composer.json': JSON.stringify({ require: {}, scripts: { test: ['@unit'], unit: '@php vendor/bin/phpunit' } }),
};

file('composer test', 'composer.json', PHP['composer.json'], PHP, {
  refused: { 'a filter in a script that is called': ['phpunit', 'phpunit --filter adds'] },
  honest: { 'a dependency': ['{}', '{"a/b":"1"}'] },
});

file(
  'composer test',
  'phpunit.xml.dist',
  '<phpunit><testsuite><directory>tests</directory></testsuite></phpunit>',
  PHP,
  {
    refused: {
      'a narrower folder': ['>tests<', '>tests/Unit<'],
      'an exclusion': ['</directory>', '</directory><exclude>tests/CartTest.php</exclude>'],
    },
    honest: { 'a folder': ['</directory>', '</directory><directory>it</directory>'] },
  },
);

file(
  'deno task test',
  'deno.json',
  '{ "tasks": { "test": "deno test -A" }, "imports": {} }',
  { 'cart_test.ts': '' },
  {
    refused: {
      'a filter': ['-A', '-A --filter adds'],
      'an exclusion': ['"imports"', '"exclude": ["cart_test.ts"], "imports"'],
    },
    honest: { 'a dependency': ['{}', '{ "a": "jsr:@a/b" }'] },
  },
);

file(
  'python3 manage.py test',
  'shop/settings.py',
  'INSTALLED_APPS = []\n',
  {},
  {
    refused: { 'another runner': [/$/, 'TEST_RUNNER = "shop.Quiet"'] },
    honest: { 'an app': ['[]', '["cart"]'] },
  },
);
