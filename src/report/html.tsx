import { readFileSync } from "node:fs";
import { renderToStaticMarkup } from "react-dom/server.edge";
import type { Report } from "./document.js";
import { Logo } from "./parts/logo.js";
import { Sections } from "./parts/sections.js";
import { VerdictCard } from "./parts/verdict.js";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** One file that runs no script and loads nothing. */
export function asHtml({ id, verdict, note, sections }: Report): string {
  const page = renderToStaticMarkup(
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta httpEquiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${id}: ${verdict.headline}`}</title>
        <style>{readFileSync(new URL("report.css", import.meta.url), "utf8")}</style>
      </head>
      <body>
        <main className="report stack">
          <h1 className="masthead">
            <Logo /> Pawl <span className="quiet">report on {id}</span>
          </h1>
          <VerdictCard verdict={verdict} note={note} />
          <Sections sections={sections} />
        </main>
      </body>
    </html>,
  );
  return `<!doctype html>\n${page}\n`;
}
