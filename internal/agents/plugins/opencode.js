// Written by `prompt-gate install opencode`, for OpenCode 1 and 2.
// It holds no rule: the binary decides, and throwing stops the prompt.
import { spawn } from "node:child_process";
import { text as readAll } from "node:stream/consumers";

const binary = "prompt-gate";

/** @typedef {{decision: "pass"} | {decision: "replace", prompt: string} | {decision: "block", reason: string}} Reply */
/** @typedef {{type: string, text?: string, synthetic?: boolean}} Part */

/**
 * Returns the text to send, or throws.
 * @param {string} prompt
 * @param {string} sessionID
 * @param {string} cwd
 * @returns {Promise<string>}
 */
async function gate(prompt, sessionID, cwd) {
  const child = spawn(binary, ["hook", "opencode"], { cwd, stdio: ["pipe", "pipe", "ignore"] });
  /** @type {Reply} */
  const reply = await new Promise((resolve, reject) => {
    child.on("error", reject);
    child.stdin.on("error", reject).end(JSON.stringify({ prompt, session_id: sessionID, cwd }));
    readAll(child.stdout).then(JSON.parse).then(resolve, reject);
  }).catch(() => ({ decision: "block", reason: "prompt-gate stopped or is missing, so nothing was sent. Run prompt-gate doctor." }));
  if (reply.decision === "pass") return prompt;
  if (reply.decision === "replace") return reply.prompt;
  throw new Error(reply.reason);
}

export default {
  id: "prompt-gate",

  /**
   * OpenCode 1.
   * @param {{directory: string}} host
   */
  async server({ directory }) {
    return {
      /** @type {(input: {sessionID: string}, output: {parts: Part[]}) => Promise<void>} */
      "chat.message": async ({ sessionID }, { parts }) => {
        for (const part of parts) {
          if (part.type === "text" && part.text && !part.synthetic) part.text = await gate(part.text, sessionID, directory);
        }
      },
    };
  },

  /**
   * OpenCode 2.
   * @param {{location: {directory: string}, session: {hook: (name: "prompt", handler: (event: {sessionID: string, prompt: {text: string}}) => Promise<void>) => unknown}}} host
   */
  async setup(host) {
    await host.session.hook("prompt", async ({ sessionID, prompt }) => {
      if (prompt.text) prompt.text = await gate(prompt.text, sessionID, host.location.directory);
    });
  },
};
