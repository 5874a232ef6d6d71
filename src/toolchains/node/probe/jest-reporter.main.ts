import type { OpenReport } from '../../probes/report.ts';
import { handedOver } from './process.ts';

interface FileResult {
  testFilePath: string;
  testResults: { ancestorTitles: string[]; title: string; status: string; failureMessages: string[] }[];
  testExecError?: unknown;
  failureMessage?: string;
}

const report = handedOver<OpenReport>();

function add({ testFilePath: file, testResults, testExecError, failureMessage }: FileResult): void {
  if (testExecError) report.add(file, '', 'broken', failureMessage);
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const told = status === 'passed' || status === 'failed' ? status : 'skipped';
    report.add(file, [...ancestorTitles, title].join(' > '), told, failureMessages[0]);
  }
}

// Jest 26 and earlier do not look for a default export.
module.exports = class {
  constructor() {
    report.start();
  }

  onTestResult(_test: unknown, result: FileResult): void {
    report.guard(() => add(result));
  }

  onRunComplete(): void {
    report.end();
  }
};
