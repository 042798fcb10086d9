import { posix } from "node:path";
import { DEPENDENCIES } from "../../sandbox/dependencies.js";
import { quote } from "../../system/shell.js";
import { copyOnFirstUse, type Ecosystem, wrap } from "./ecosystem.js";

const MAVEN_OPTS = `-Dmaven.repo.local=${DEPENDENCIES}/maven`;
const GRADLE_USER_HOME = "/tmp/gradle";

const java = {
  language: "java",
  source: /\.java$/,
  test: /(^|\/)src\/test\/.*\/(Test\w*|\w*(Tests?|TestCase))\.java$/,
  declarations: [
    /^\s*((public|protected|static|final|abstract|sealed) )*(class|interface|enum|record) (?<name>\w+)/,
    /^\s*((public|protected|static|default) )[\w<>[\],.? ]*?(?<name>\w+) ?[(=]/,
  ],
};

/** An agent's build output could hold stale classes, or reports that no test wrote. */
function removeBeside(buildFile: string, output: string): string {
  return `find . -name '${buildFile}' -printf '%h/${output}\\0' | xargs -0 rm -rf --`;
}

function collectReports(folder: string): string {
  return `find . -path '*/${folder}/*' -name 'TEST-*.xml' -exec cp --parents -t /logs/verifier {} +`;
}

function classesOf(tests: readonly string[]): string[] {
  return tests.map((path) => posix.basename(path, ".java"));
}

export const maven: Ecosystem = {
  ...java,
  programs: ["java", "mvn"],
  markers: ["pom.xml"],
  manifest: /(?<!src\/test\/.*)(^|\/)pom\.xml$/,
  registry: {
    variables: /^MAVEN_/,
    files: ["~/.m2/settings.xml", "~/.m2/settings-security.xml", "/etc/maven/settings.xml"],
  },
  setup: {
    before: `export MAVEN_OPTS="\${MAVEN_OPTS-} ${MAVEN_OPTS}"`,
    // Surefire fetches the provider for a test framework only when it has a test to run.
    install: "mvn --batch-mode --quiet test -Dmaven.test.failure.ignore",
    // These files tie each artifact to the mirror that it came from.
    after: `find ${DEPENDENCIES} -name _remote.repositories -delete
${wrap("mvn", { flags: "--offline --batch-mode" })}`,
  },
  variables: { MAVEN_OPTS },
  beforeTests: removeBeside("pom.xml", "target"),
  afterTests: collectReports("surefire-reports"),
  testCommand: ({ tests }) =>
    `mvn test ${quote(`-Dtest=${classesOf(tests).join(",")}`)} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false`,
};

export const gradle: Ecosystem = {
  ...java,
  programs: ["java", "gradle"],
  markers: ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
  manifest: /\.gradle(\.kts)?$|(^|\/)gradle\.(properties|lockfile)$|\.versions\.toml$/,
  registry: {
    variables: /^(GRADLE_OPTS$|ORG_GRADLE_PROJECT_)/,
    files: ["~/.gradle/gradle.properties", "~/.gradle/init.gradle", "~/.gradle/init.d"],
  },
  setup: {
    before: `export GRADLE_USER_HOME=~/.gradle
echo 'allprojects { tasks.withType(Test).configureEach { ignoreFailures = true } }' >/tmp/lenient.gradle`,
    install: "gradle --no-daemon --quiet --init-script /tmp/lenient.gradle test",
    // The other caches describe the project's own classes.
    after: `mkdir -p ${DEPENDENCIES}/gradle/caches ~/.gradle/caches/modules-2
cp -R ~/.gradle/caches/modules-2 ${DEPENDENCIES}/gradle/caches
${wrap("gradle", { prelude: copyOnFirstUse("gradle", "GRADLE_USER_HOME"), flags: "--offline --no-daemon" })}`,
  },
  variables: { GRADLE_USER_HOME },
  beforeTests: removeBeside("build.gradle*", "build"),
  afterTests: collectReports("test-results"),
  // A filter on test names would fail each subproject that has none of them.
  testCommand: () => "gradle test --continue",
};
