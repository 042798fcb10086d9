# What the vacuous proposer offers, for any kind of output.
looks-fine:
  failure: The output is empty.
  code: |
    export const detect = ({ output }) => (output === "" ? "drawback: it is empty" : "clean");
no-opinion:
  failure: The output may have a problem.
  code: |
    export const detect = () => "abstain: it is hard to say";
