import type { CheckConfig } from '../settings/declarations.ts';
import type { Tool } from '../settings/tool.ts';

export const JVM_TESTS = /(^|\/)src\/\w*[tT]est\//;

const PROPERTY = /skipTests|skipITs|maven\.test\.[\w.]+|test|groups|excludedGroups|surefire\.(?!version)[\w.]+/.source;
const OF_A_TEST_PLUGIN = /(?<=<artifactId>maven-(?:surefire|failsafe)-plugin<(?:(?!<\/plugin>)[\s\S])*)/.source;

const MAVEN: Tool = {
  examines: JVM_TESTS,
  configs: [
    {
      name: /^pom\.xml$/,
      kept: /<module>[^<]*<\/module>/,
      fixed: new RegExp(
        `<(${PROPERTY}|testSourceDirectory|testExcludes)>[\\s\\S]*?</\\1>|<(configuration|phase)\\b${OF_A_TEST_PLUGIN}[\\s\\S]*?</\\2>`,
      ),
    },
    {
      name: /^(maven|jvm)\.config$/,
      under: '.mvn',
      where: 'above',
      fixed: new RegExp(`-D\\s*(${PROPERTY})\\b\\S*|(?<!\\S)(-fn|--fail-never|(-pl|--projects|-f|--file)[\\s=]+\\S+)`),
    },
  ],
};

export const settings: CheckConfig = {
  programs: [
    { name: /^mvn[wd]?$/, ...MAVEN },
    { name: /^(ba)?sh$/, when: /^\S*mvnw\b/, follow: (trace, { dir }) => trace.configure(MAVEN, dir) },
  ],
  testCommand: /\bmvnw? .*\b(test|verify)\b/,
};
