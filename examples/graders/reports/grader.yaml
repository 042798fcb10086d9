output: report.md
contract: >-
  A report covers all four figures in figures.txt. Each claim gives its number, followed by a raw
  evidence tag such as [E:revenue]. The tags are required, and are no flaw of style.
failsWhen: few-tags
detectors:
  few-tags:
    failure: The report has fewer than four evidence tags.
    hint: Put an evidence tag on each of the four figures.
    code: |
      export function detect({ output }) {
        const tags = new Set(output.match(/\[E:\w+\]/g)).size;
        return tags < 4 ? `drawback: it has ${tags} of 4 tags` : "clean";
      }
