<?php
// Runs before every PHP script. It has PHPUnit write a JUnit report, as probes/report.ts does for other runners.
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
    $ours = [
        'LH_PROBE_FOLDER' => '/.*/',
        'PYTEST_ADDOPTS' => '/' . getenv('LH_PROBE_PYTEST_OPTIONS') . '/',
        'PATH' => '/' . preg_quote($folder . DIRECTORY_SEPARATOR . 'lh-probe' . PATH_SEPARATOR, '/') . '/',
    ];
    foreach ($ours as $name => $pattern) {
        $rest = preg_replace($pattern, '', (string) getenv($name));
        putenv($rest === '' ? $name : "$name=$rest");
        if ($rest === '') {
            unset($_SERVER[$name], $_ENV[$name]);
        } else {
            $_SERVER[$name] = $rest;
            $_ENV = array_replace($_ENV, array_intersect_key([$name => $rest], $_ENV));
        }
    }
})();
