declare module "jstat" {
  const jStat: {
    mean(values: readonly number[]): number;
    /** With `sample`, it divides by one less than the count. */
    stdev(values: readonly number[], sample: boolean): number;
    combinationln(total: number, chosen: number): number;
    beta: { inv(probability: number, alpha: number, beta: number): number };
    studentt: { inv(probability: number, degreesOfFreedom: number): number };
  };
  export default jStat;
}
