# What the simulated proposer offers for reports, in this order.
too-long:
  failure: The report has more than 200 words.
  hint: Keep to one sentence for each figure.
  code: |
    export const detect = ({ output }) =>
      output.split(/\s+/).length > 200 ? "drawback: it is over 200 words" : "clean";
empty-tags:
  failure: An evidence tag has no number beside it.
  hint: Write the number before each tag.
  code: |
    export function detect({ output }) {
      const empty = output.match(/(?<!\d%? )\[E:\w+\]/g);
      return empty ? `drawback: no number stands before ${empty.join(", ")}` : "clean";
    }
