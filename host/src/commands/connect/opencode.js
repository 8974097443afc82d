// Tells Shadowlens where each of opencode's turns begins and ends.
// `shadowlens connect opencode` writes this file anew, and `--remove` deletes it.
import { spawnSync } from "node:child_process"

const hook = {}

const TIMEOUT_MS = 10_000
const SHELL_TOOL = "bash"
const EDIT_TOOLS = ["write", "edit", "multiedit", "patch", "apply_patch"]
const SESSION_EVENTS = ["session.created", "session.idle", "session.error"]

// `opencode run` puts quotes around an argument that has a space, which the person did not mean.
const asTyped = (part) => ({
  ...part,
  text: process.argv.find((word) => part.text === `"${word.replaceAll('"', '\\"')}"`) ?? part.text,
})

export const Shadowlens = async ({ client, directory, worktree }) => {
  // It blocks, since opencode does not wait for an event's callback before it exits.
  // It never throws, since that would deny the tool.
  const send = (name, input, output) => {
    try {
      const { stdout } = spawnSync(hook.program, hook.args, {
        input: JSON.stringify({ hook_event_name: name, directory, worktree, input, output }),
        env: { ...process.env, ...(hook.stateFolder && { SHADOWLENS_HOME: hook.stateFolder }) },
        stdio: ["pipe", "pipe", "ignore"],
        encoding: "utf8",
        timeout: TIMEOUT_MS,
        windowsHide: true,
      })
      return stdout ? JSON.parse(stdout) : undefined
    } catch {
      return undefined
    }
  }

  // The stop message goes to the agent and the model that did the work.
  const speakers = new Map()
  const tell = async (id, text) => {
    try {
      await client.session.prompt({ path: { id }, body: { ...speakers.get(id), parts: [{ type: "text", text }] } })
    } catch {
      // The session has ended, so nobody is left to tell.
    }
  }

  return {
    "chat.message": async (input, output) => {
      speakers.set(input.sessionID, { agent: output.message?.agent, model: output.message?.model })
      send("chat.message", input, { parts: output.parts?.filter((part) => part.type === "text").map(asTyped) })
    },
    "tool.execute.before": async (input, output) => {
      if (input.tool === SHELL_TOOL) send("tool.execute.before", input, output)
    },
    "tool.execute.after": async (input, output) => {
      if (input.tool === SHELL_TOOL || EDIT_TOOLS.includes(input.tool)) send("tool.execute.after", input, output)
    },
    event: async (input) => {
      const { type, properties } = input.event
      if (!SESSION_EVENTS.includes(type)) return
      const answer = send(type, input)
      if (type === "session.idle" && answer?.decision === "block") void tell(properties.sessionID, answer.reason)
    },
  }
}
