import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Link } from "wouter";
import { LinkContext } from "../../report/parts/link.js";
import { takeToken } from "./api.js";
import { App } from "./app.js";

takeToken();
// A new link to the same page changes only the fragment, which loads nothing.
addEventListener("hashchange", takeToken);

// The server is on this machine, so being offline stops nothing, and a retry mends nothing.
const always = { networkMode: "always", retry: false } as const;
const queries = new QueryClient({ defaultOptions: { queries: always, mutations: always } });

createRoot(document.getElementById("page") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <LinkContext value={Link}>
      <App />
    </LinkContext>
  </QueryClientProvider>,
);
