import { render } from "preact";
import { App } from "./app";
import { usePaging } from "./hooks";
import { LensReader } from "./lens/reader";
import { Header, recallTheme } from "./parts/header";
import { useRoute } from "./route";
import type { LensAnswer } from "./types";

function Shared({ answer }: { answer: LensAnswer }) {
  document.title = `${answer.repo} · Lens`;
  usePaging();
  return (
    <>
      <Header>
        <b class="grow">{answer.repo}</b>
      </Header>
      <LensReader answer={answer} route={useRoute()} isShared />
    </>
  );
}

recallTheme();
const embedded = document.getElementById("lens")?.textContent;
const root = document.body.appendChild(document.createElement("div"));
root.id = "root";
render(embedded ? <Shared answer={JSON.parse(embedded)} /> : <App />, root);
