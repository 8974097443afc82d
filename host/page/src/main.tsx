import { render } from "preact";
import { App } from "./app";
import { LensReader } from "./lens/reader";
import { Header } from "./parts/header";
import type { LensAnswer } from "./types";

function Shared({ answer }: { answer: LensAnswer }) {
  document.title = `${answer.repo} · Lens`;
  return (
    <>
      <Header>
        <b class="grow">{answer.repo}</b>
      </Header>
      <LensReader answer={answer} isShared />
    </>
  );
}

const embedded = document.getElementById("lens")?.textContent;
const root = document.body.appendChild(document.createElement("div"));
root.id = "root";
render(embedded ? <Shared answer={JSON.parse(embedded)} /> : <App />, root);
