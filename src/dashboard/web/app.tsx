import type { ReactNode } from "react";
import { Link, Route, Switch } from "wouter";
import { EpisodePage } from "./episode/page.js";
import { VersusPage } from "./episode/versus.js";
import { Empty } from "./parts/loaded.js";
import { Shell } from "./parts/shell.js";
import { ExperimentPage } from "./run/overview.js";
import { RunPage } from "./run/page.js";
import { RunList } from "./run-list.js";

export function App(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={RunList} />
      <Route path="/runs/:id/*?">{({ id }) => <RunPage key={id} id={id} />}</Route>
      <Route path="/experiments/:id">{({ id }) => <ExperimentPage id={id} />}</Route>
      <Route path="/episodes/:id">{({ id }) => <EpisodePage key={id} id={id} />}</Route>
      <Route path="/episodes/:id/versus/:other">
        {({ id, other }) => <VersusPage key={`${id} ${other}`} ids={[id, other]} />}
      </Route>
      <Route>
        <Shell trail={[{ text: "Not found" }]}>
          <Empty>
            Nothing has this address. <Link href="/">See all runs.</Link>
          </Empty>
        </Shell>
      </Route>
    </Switch>
  );
}
