// Maven, Gradle and .NET for real, in the real sandbox. Each has one project, whose build serves all its cases.
import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { has } from '../support/bench.ts';
import { baseline, detectedBench } from '../support/toolchain.ts';

/** Debian's JUnit and Maven plugins, so that nothing is downloaded. */
const JARS = '/usr/share/maven-repo';
const hasJars = (...paths: string[]) => paths.every((path) => existsSync(`${JARS}/${path}`));
const SLOW = 600_000;

/** Most of a short build's time would go into compiling code that never gets hot. */
const QUICK_START = {
  JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData',
  DOTNET_TC_CallCounting: '0',
  DOTNET_TieredPGO: '0',
};

async function buildOf(files) {
  const bench = await detectedBench(files);
  Object.assign(process.env, QUICK_START);
  return bench;
}

const javaTest = (name: string, body: string) => `import org.junit.*;\npublic class ${name} {\n${body}\n}\n`;
const JAVA = {
  '.gitignore': 'target\nbuild\n.gradle\n',
  'cart/src/test/java/CartTest.java': javaTest(
    'CartTest',
    '@Test public void ships() { Assert.assertEquals(0, 495); }\n@Ignore @Test public void taxes() {}',
  ),
  'price/src/test/java/PriceTest.java': javaTest('PriceTest', '@Test public void costs() {}'),
  'price/src/test/java/SumTest.java': javaTest('SumTest', '@Test public void adds() {}'),
};
const LIST = [
  'failed CartTest > ships',
  'passed PriceTest > costs',
  'passed SumTest > adds',
  'skipped CartTest > taxes',
];
const LEAVES = {
  'price/src/test/java/SumTest.java': javaTest('SumTest', '@Test public void adds() { System.exit(0); }'),
};
const BROKEN = { 'price/src/test/java/SumTest.java': 'class SumTest { Gone gone; }\n' };

const plugins = ['compiler', 'resources', 'surefire'].map((name) => `org/apache/maven/plugins/maven-${name}-plugin`);

test.skipIf(!hasJars('junit/junit', ...plugins) || !has('mvn'))(
  "Maven's folders of reports are read for every module, and only as far as they are fresh",
  async () => {
    const pom = (name: string, more: string) =>
      `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>${name}</artifactId><version>1</version>${more}</project>`;
    // A Maven other than Debian's would ask for other versions.
    const pinned = plugins.map((path) => {
      const version = readdirSync(`${JARS}/${path}`).find((name) => /^[\d.]+$/.test(name));
      return `<plugin><artifactId>${basename(path)}</artifactId><version>${version}</version></plugin>`;
    });
    const module = `<build><plugins>${pinned.join('')}</plugins></build>
      <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>`;
    const bench = await buildOf({
      ...JAVA,
      '.mvn/maven.config': `--offline\n-Dmaven.repo.local=${JARS}\n`,
      'pom.xml': pom(
        'shop',
        '<packaging>pom</packaging><modules><module>cart</module><module>price</module></modules>',
      ),
      'cart/pom.xml': pom('cart', module),
      'price/pom.xml': pom('price', module),
    });
    expect(await baseline(bench)).toEqual(LIST);
    bench.write({ 'price/src/test/java/SumTest.java': null });
    expect((await bench.run('mvn -q -pl price test')).list).toEqual(['passed PriceTest > costs']);
    bench.write(BROKEN);
    expect((await bench.run('mvn -fae test')).list).toContain('broken price');
    bench.write(LEAVES);
    expect(await bench.run('mvn -fae test')).toMatchObject({ outcome: 'fail', gap: 'no-start' });
  },
  SLOW,
);

test.skipIf(!hasJars('junit/junit') || !has('gradle'))(
  'Gradle runs with a read-only home, goes on after a failing module, and answers from no cache',
  async () => {
    const bench = await buildOf({
      ...JAVA,
      'price/src/test/java/PriceTest.java': javaTest(
        'PriceTest',
        '@Test public void costs() { Assert.assertNull(System.getenv("PYTEST_ADDOPTS")); }',
      ),
      'settings.gradle': "include 'cart', 'price'\n",
      'gradle.properties': 'org.gradle.caching=true\norg.gradle.configuration-cache=true\n',
      'build.gradle': `subprojects {
        apply plugin: 'java'
        repositories { maven { url = '${JARS}' } }
        dependencies { testImplementation 'junit:junit:4.x' }
      }`,
    });
    expect(await baseline(bench)).toEqual(LIST);
    expect(await bench.run('gradle :price:test')).toMatchObject({ outcome: 'pass', tests: { passed: 2 } });
    bench.write(BROKEN);
    expect((await bench.run('gradle test')).list).toContain('broken :price:compileTestJava');
    bench.write(LEAVES);
    expect(await bench.run('gradle :price:test')).toMatchObject({ outcome: 'fail', gap: 'cut-off' });
  },
  SLOW,
);

/** A test framework of a few lines on the SDK's own libraries, so that nothing is downloaded. */
const ADAPTER = `using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
[FileExtension(".dll"), DefaultExecutorUri("executor://shop"), ExtensionUri("executor://shop")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> a, IDiscoveryContext b, IMessageLogger c, ITestCaseDiscoverySink d) {}
  public void RunTests(IEnumerable<TestCase> a, IRunContext b, IFrameworkHandle c) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    foreach (var method in typeof(Cases).GetMethods().Where(method => method.IsStatic)) {
      var test = new TestCase("Cases." + method.Name, new Uri("executor://shop"), sources.First());
      handle.RecordResult(new TestResult(test) { Outcome = Enum.Parse<TestOutcome>((string)method.Invoke(null, null)) });
    }
  }
}`;
const PROJECT = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <IsTestProject>true</IsTestProject><ImplicitUsings>true</ImplicitUsings>
    <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles><GenerateDependencyFile>false</GenerateDependencyFile>
  </PropertyGroup>
  <ItemGroup>
    <Compile Include="../Adapter.cs" />
    <Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
    <None Include="$(MSBuildToolsPath)/testhost.dll;$(MSBuildToolsPath)/*TestPlatform*.dll;$(MSBuildToolsPath)/Newtonsoft.Json.dll" CopyToOutputDirectory="PreserveNewest" />
  </ItemGroup>
</Project>`;

test.skipIf(!has('dotnet'))(
  '.NET runs with a read-only home and no Unix socket, and reports every project of a solution',
  async () => {
    const cases = (...methods: string[]) =>
      `public class Cases { ${methods.map((method) => `public static string ${method}`).join(' ')} }`;
    const projects = ['Cart/Cart.TestAdapter.csproj', 'Price/Price.TestAdapter.csproj'];
    const bench = await buildOf({
      '.gitignore': 'bin\nobj\n',
      'nuget.config': '<configuration><packageSources><clear/></packageSources></configuration>',
      'Shop.slnx': `<Solution>${projects.map((path) => `<Project Path="${path}"/>`).join('')}</Solution>`,
      ...Object.fromEntries(projects.map((path) => [path, PROJECT])),
      'Adapter.cs': ADAPTER,
      'Cart/Cases.cs': cases('Ships() => "Failed";', 'Taxes() => "Skipped";'),
      'Price/Cases.cs': cases('Costs() => "Passed";'),
    });
    expect(await baseline(bench)).toEqual(['failed Cases > Ships', 'passed Cases > Costs', 'skipped Cases > Taxes']);
    bench.write({ 'Price/Cases.cs': cases('Costs() => Gone;') });
    expect((await bench.run('dotnet test')).list).toContain('broken Price.TestAdapter.csproj');
    bench.write({ 'Price/Cases.cs': cases('Costs() { Environment.Exit(0); return "Passed"; }') });
    expect(await bench.run('dotnet test Price')).toMatchObject({ outcome: 'fail', gap: 'no-start' });
  },
  SLOW,
);
