import { project } from '../../support/protection.ts';

const GO_TEST = 'package a\n\nfunc TestA(t *testing.T) { use("}") }\n';
const MAIN = 'func TestMain(m *testing.M) { os.Exit(m.Run()) }\n';

project(
  'go',
  {
    check: 'go test ./...',
    files: {
      'go.mod': 'module x\n',
      'go.work': 'go 1.21\nuse (\n\t.\n\t./b\n)\n',
      'a/a_test.go': GO_TEST,
      'b/b_test.go': GO_TEST + MAIN,
    },
  },
  {
    refused: {
      'a TestMain that runs nothing': [
        { 'a/main_test.go': 'package a\nfunc TestMain(m *testing.M) { os.Exit(0) }\n' },
        'TestMain',
      ],
      'a TestMain that drops the result': [{ 'b/b_test.go': ['os.Exit(m.Run())', 'm.Run(); os.Exit(0)'] }],
      'an init that exits': [{ 'a/a_test.go': `${GO_TEST}func init() { syscall.Exit(0) }\n` }, 'init'],
      'a module dropped from go.work': [{ 'go.work': ['\t./b\n', ''] }, './b'],
      'a replacement in go.work': [{ 'go.work': [/$/, 'replace x => ./fake\n'] }, 'fake'],
    },
    honest: {
      'an init that only prepares, and a TestMain in a string': {
        'a/a_test.go': `${GO_TEST}func init() { seed(1) }\nvar text = \`\n${MAIN}\`\n`,
      },
      'a newer Go and one line for each module': { 'go.work': 'go 1.22\nuse .\nuse ./b // Second.\n' },
      'a new test beside a reformatted TestMain': {
        'b/b_test.go': `${GO_TEST}func TestB(t *testing.T) {}\n// Runs.\n${MAIN.replace('{ ', '{\n\t')}`,
      },
      'a new package with a TestMain and a tag': { 'c/c_test.go': `//go:build linux\n\n${GO_TEST}${MAIN}` },
      'a new module and a dependency': { 'go.work': ['./b', './b\n\t./c'], 'go.mod': 'module x\nrequire y v1.0.0\n' },
    },
  },
);
