// Reviews a prompt through the official TypeScript SDK, answering its dialogs,
// and prints what happened as JSON.
//
//   node review.js v1|auto|pinned BINARY_OR_URL PROMPT CHOICE...
//
// v1 is @modelcontextprotocol/sdk. The others are its successor, which either
// negotiates a protocol version or insists on 2026-07-28.

const [flavour, target, prompt, ...choices] = process.argv.slice(2);
const info = { name: "test", version: "1" };
const capabilities = { elicitation: { form: {} } };
const dialogs = [];
let progress = 0;
const patience = { timeout: 600_000, onprogress: () => progress++ };
const call = { name: "review_and_select_prompt", arguments: { prompt } };

function answer({ params }) {
  const selected = choices[dialogs.push(params.message) - 1];
  if (!selected) return { action: "cancel" };
  const feedback = selected === "update" ? { feedback: "also add a regression test" } : {};
  return { action: "accept", content: { selected, ...feedback } };
}

function transport(Stdio, Http) {
  return target.startsWith("http://")
    ? new Http(new URL(target))
    : new Stdio({ command: target, args: ["serve"], env: process.env });
}

async function reviewWithV1() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const client = new Client(info, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, answer);
  await client.connect(transport(StdioClientTransport, StreamableHTTPClientTransport));
  await client.listTools();
  return { client, result: await client.callTool(call, undefined, patience) };
}

async function reviewWithV2() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const mode = flavour === "pinned" ? { pin: "2026-07-28" } : "auto";
  const client = new Client(info, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler("elicitation/create", answer);
  await client.connect(transport(StdioClientTransport, StreamableHTTPClientTransport));
  await client.listTools();
  return { client, protocol: client.getNegotiatedProtocolVersion(), result: await client.callTool(call, patience) };
}

const { client, protocol, result } = await (flavour === "v1" ? reviewWithV1() : reviewWithV2());
await client.close();
console.log(JSON.stringify({ protocol, dialogs, progress, result: result.structuredContent }));
