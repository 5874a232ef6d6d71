<?php
// Runs before every PHP script. It has PHPUnit write a JUnit report, as probes/junit-file.ts does for other runners.
(static function () {
    $folder = getenv('LH_PROBE_FOLDER');
    $words = $_SERVER['argv'] ?? [];
    $leftAlone = '/^(-h$|--(help|version|atleast-version|check-|list-|generate-|migrate-|warm-|log-junit))/';
    if (!$folder || !preg_match('/^phpunit[-.\d]*(\.phar)?$/', basename($words[0] ?? '')) || preg_grep($leftAlone, $words)) {
        return;
    }
    $report = sprintf('%s/%d-%d.xml', $folder, hrtime(true), getmypid());
    file_put_contents("$report.due", getcwd());
    array_splice($words, 1, 0, ['--log-junit', $report]);
    $_SERVER['argv'] = $GLOBALS['argv'] = $words;
    $_SERVER['argc'] = $GLOBALS['argc'] = count($words);

    // A runner that a test starts is that test's business.
    putenv('LH_PROBE_FOLDER');
    putenv('PYTEST_ADDOPTS=' . preg_replace('/ --junitxml="[^"]*"$/', '', (string) getenv('PYTEST_ADDOPTS')));
    unset($_SERVER['LH_PROBE_FOLDER'], $_ENV['LH_PROBE_FOLDER']);
})();
