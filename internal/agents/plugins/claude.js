// Written by `prompt-gate install claude`.
const binary = "prompt-gate";

export function register(on) {
  on("prompt.submit", async ($, event, next) => {
    const run = await $.process.run([binary, "hook", "claude", "--mod"], { stdin: JSON.stringify({ prompt: event.text }), timeoutMs: 600_000 });
    const reply = JSON.parse(run.stdout);
    if (reply.decision === "pass") return next(event);
    if (reply.decision === "replace") return next({ ...event, text: reply.prompt });
    return { drop: reply.reason };
  }).catch(() => ({ drop: "prompt-gate stopped or is missing, so nothing was sent. Run prompt-gate doctor." }));
}
