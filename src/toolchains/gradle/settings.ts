import { JVM_TESTS } from '../maven/settings.ts';
import type { CheckConfig } from '../settings/declarations.ts';
import type { Tool } from '../settings/tool.ts';

/** `test {`, `tasks.named("test") {` and `tasks.withType<Test> {`, in Groovy or Kotlin. */
const TEST_BLOCK = /(?<=^\s*|\{ *)(test|tasks\.(test\b|(named|withType|getByName)\W+[tT]est\b)[^{\n]*?) *\{/.source;

const GRADLE: Tool = {
  examines: JVM_TESTS,
  configs: [
    {
      name: /^settings\.gradle(\.kts)?$/,
      kept: /["'](?<=^\s*include\b[^)]*?["'])[\w:.-]+["']/,
      fixed: /\bexcludedTaskNames\b.*/,
    },
    {
      name: /(?<!^settings)\.gradle(\.kts)?$/,
      kept: /\buse(JUnitPlatform|TestNG)\b/,
      fixed: new RegExp(`${TEST_BLOCK}|\\b(test\\.(enabled|onlyIf|exclude|ignoreFailures)|excludedTaskNames)\\b.*`),
      // All that a new module needs.
      harmless: /^[^{]*\{use(JUnitPlatform|TestNG)\(\)\}$/,
    },
  ],
};

export const settings: CheckConfig = {
  programs: [
    { name: /^gradlew?(\.bat)?$/, ...GRADLE },
    { name: /^(ba)?sh$/, when: /^\S*gradlew\b/, follow: (trace, { dir }) => trace.configure(GRADLE, dir) },
  ],
  testCommand: /\bgradlew? .*\b(test|check)\b/,
};
