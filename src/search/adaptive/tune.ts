export const T: Record<string, number> = {};
export const t = (name: string, value: number): number => T[name] ?? value;
