// Each repository has a real dependency. After its first commit come a fix and a feature.
const FIX = "Count no words in a blank text";
const FEATURE = "Add a way to shout";

const history = ({ base, source, test, ...rest }) => ({
  ...rest,
  source,
  commits: [
    ["Start", { ...base, ...source(false, false), ...test(false, false) }],
    [FIX, { ...source(true, false), ...test(true, false) }],
    [FEATURE, { ...source(true, true), ...test(true, true) }],
  ],
});
const when = (condition, text) => (condition ? text : "");

const python = history({
  language: "python",
  fixed: "tests/test_words.py::test_blank",
  signature: "def shout(text: str) -> str",
  base: {
    "pyproject.toml": '[project]\nname = "words"\nversion = "1"\ndependencies = ["six==1.16.0"]\n',
  },
  source: (fixed, shouts) => ({
    "src/words/__init__.py": `import six


def count(text):
    """How many words there are in a text, which may be given as bytes."""
    return len(six.ensure_str(text).split(${when(!fixed, '" "')}))
${when(shouts, "\n\ndef shout(text: str) -> str:\n    return text.upper()\n")}`,
  }),
  test: (fixed, shouts) => ({
    "tests/test_words.py": `from words import count${when(shouts, ", shout")}
def test_two(): assert count("a b") == 2
def test_always_broken(): assert False
${when(fixed, 'def test_blank(): assert count("") == 0')}
${when(shouts, 'def test_shout(): assert shout("a") == "A"')}
`,
  }),
});

const go = history({
  language: "go",
  fixed: "TestBlank",
  signature: "func Shout(text string) string",
  base: {
    "go.mod": "module example.com/words\n\ngo 1.19\n\nrequire github.com/google/go-cmp v0.6.0\n",
    "go.sum": `github.com/google/go-cmp v0.6.0 h1:ofyhxvXcZhMsU5ulbFiLKl/XBFqE1GSq7atu8tAmTRI=
github.com/google/go-cmp v0.6.0/go.mod h1:17dUlkBOakJ0+DkrSSNjCkIjxS6bF9zb3elmeNGIjoY=
`,
  },
  source: (fixed, shouts) => ({
    "words.go": `package words

import "strings"

func Count(text string) int {
	return len(${fixed ? "strings.Fields(text)" : 'strings.Split(text, " ")'})
}
${when(shouts, "\nfunc Shout(text string) string {\n\treturn strings.ToUpper(text)\n}\n")}`,
  }),
  test: (fixed, shouts) => ({
    "words_test.go": `package words

import ("testing"; "github.com/google/go-cmp/cmp")

func same(t *testing.T, got, want any) { if !cmp.Equal(got, want) { t.Errorf("got %v, want %v", got, want) } }
func TestTwo(t *testing.T) { same(t, Count("a b"), 2) }
${when(fixed, 'func TestBlank(t *testing.T) { same(t, Count(""), 0) }')}
${when(shouts, 'func TestShout(t *testing.T) { same(t, Shout("a"), "A") }')}
`,
  }),
});

// The fix is tested inside its source file, and the feature from outside.
const rust = history({
  language: "rust",
  fixed: "tests::blank",
  signature: "pub fn shout(text: &str) -> String",
  base: {
    "Cargo.toml":
      '[package]\nname = "words"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nitoa = "=1.0.11"\n',
  },
  source: (fixed, shouts) => ({
    "src/lib.rs": `pub fn count(text: &str) -> String {
    itoa::Buffer::new().format(text.${fixed ? "split_whitespace()" : "split(' ')"}.count()).into()
}
${when(shouts, "\npub fn shout(text: &str) -> String {\n    text.to_uppercase()\n}\n")}
#[cfg(test)]
mod tests {
    #[test]
    fn two() { assert_eq!(super::count("a b"), "2"); }
${when(fixed, '    #[test]\n    fn blank() { assert_eq!(super::count(""), "0"); }\n')}}
`,
  }),
  test: (_, shouts) =>
    shouts && {
      "tests/shout.rs": '#[test]\nfn shouts() { assert_eq!(words::shout("a"), "A"); }\n',
    },
});

const java = {
  language: "java",
  fixed: "words.WordsTest.blank",
  signature: "public static String shout(String text)",
  source: (fixed, shouts) => ({
    "src/main/java/words/Words.java": `package words;

public class Words {
    public static int count(String text) {
        return ${when(fixed, "text.isEmpty() ? 0 : ")}text.split(" ").length;
    }
${when(shouts, "    public static String shout(String text) {\n        return text.toUpperCase();\n    }\n")}}
`,
  }),
  test: (fixed, shouts) => ({
    "src/test/java/words/WordsTest.java": `package words;
import static org.junit.Assert.assertEquals;
import org.junit.Test;
public class WordsTest {
    @Test public void two() { assertEquals(2, Words.count("a b")); }
    ${when(fixed, '@Test public void blank() { assertEquals(0, Words.count("")); }')}
    ${when(shouts, '@Test public void shouts() { assertEquals("A", Words.shout("a")); }')}
}
`,
  }),
};

const maven = history({
  ...java,
  base: {
    "pom.xml": `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>words</groupId><artifactId>words</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
  </dependencies>
</project>
`,
  },
});

const gradle = history({
  ...java,
  base: {
    "build.gradle": `plugins { id 'java' }
repositories { mavenCentral() }
dependencies { testImplementation 'junit:junit:4.13.2' }
`,
  },
});

const scriptTests = (imports) => (fixed, shouts) =>
  `${imports}
describe("words", () => {
  it("counts two", () => expect(words.count("a b")).toBe(2));
  it.skip("is skipped", () => {});
  ${when(fixed, 'it("counts none", () => expect(words.count("")).toBe(0));')}
  ${when(shouts, 'it("shouts", () => expect(words.shout("a")).toBe("A"));')}
});
`;

const vitest = history({
  language: "typescript",
  fixed: "words.test.ts > words > counts none",
  signature: "export function shout(text: string): string",
  base: { "package.json": '{ "type": "module", "devDependencies": { "vitest": "^3.2.4" } }' },
  source: (fixed, shouts) => ({
    "words.ts": `export function count(text: string): number {
  return text.split(" ")${when(fixed, ".filter(Boolean)")}.length;
}
${when(shouts, "export function shout(text: string): string {\n  return text.toUpperCase();\n}\n")}`,
  }),
  test: (...stage) => ({
    "words.test.ts": scriptTests(
      'import { describe, expect, it } from "vitest";\nimport * as words from "./words";',
    )(...stage),
  }),
});

const jest = history({
  language: "javascript",
  fixed: "words.test.js > words > counts none",
  signature: "function shout(text)",
  base: { "package.json": '{ "devDependencies": { "jest": "^29.7.0" } }' },
  source: (fixed, shouts) => ({
    "words.js": `function count(text) {
  return text.split(" ")${when(fixed, ".filter(Boolean)")}.length;
}
${when(shouts, "function shout(text) {\n  return text.toUpperCase();\n}\n")}
module.exports = { count${when(shouts, ", shout")} };
`,
  }),
  test: (...stage) => ({
    "words.test.js": scriptTests('const words = require("./words");')(...stage),
  }),
});

export const LANGUAGES = { python, go, rust, maven, gradle, vitest, jest };
