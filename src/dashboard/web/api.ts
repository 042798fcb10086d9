import {
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { harmless, mapText } from "../../wording/text.js";
import type { ACTIONS, READS, Route } from "../routes.js";

const TOKEN = "pawl-token";
const REFRESH_MS = 2000;

type Routes = typeof READS & typeof ACTIONS;
type Input<Name extends keyof Routes> = Routes[Name] extends Route<infer In, unknown> ? In : never;
export type Output<Name extends keyof Routes> = Awaited<ReturnType<Routes[Name]["answer"]>>;

/** Moves the token out of the address, so that addresses can be shown and shared. */
export function takeToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", location.pathname + location.search);
}

async function request<Answer>(path: string, options: RequestInit = {}): Promise<Answer> {
  const headers = { authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The dashboard has stopped. Run `pawl ui`, and open the link that it prints.");
  });
  const answer = mapText(await response.json(), harmless);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function read<Name extends keyof typeof READS>(
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  return request(`${name}?${new URLSearchParams(input as Record<string, string>)}`);
}

/** Reads again every little while for as long as `live` holds, and the page is in sight. */
export function useRead<Name extends keyof typeof READS>(
  name: Name,
  input: Input<Name>,
  live: boolean | ((answer: Output<Name>) => boolean),
): UseQueryResult<Output<Name>> {
  return useQuery({
    queryKey: [name, input],
    queryFn: () => read(name, input),
    refetchInterval: ({ state: { data, error } }) =>
      error || (typeof live === "boolean" ? live : data && live(data)) ? REFRESH_MS : false,
  });
}

export function useAction<Name extends keyof typeof ACTIONS>(
  name: Name,
): UseMutationResult<Output<Name>, Error, Input<Name>> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input) =>
      request<Output<Name>>(name, { method: "POST", body: JSON.stringify(input) }),
    onSettled: () => queries.invalidateQueries(),
  });
}
