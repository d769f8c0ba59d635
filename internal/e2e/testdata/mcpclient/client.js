// Passes a test's calls to `termlsp mcp` through the official TypeScript SDK: one JSON line in, one out.
import process from "node:process";
import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, canAsk] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: canAsk === "true" ? { elicitation: {} } : {} });
let answer, asked;
if (canAsk === "true") {
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    asked = params.message;
    return answer === "accept" ? { action: answer, content: { approved: true } } : { action: answer };
  });
}
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
const { tools } = await client.listTools(); // from here on, the SDK checks each result against its schema
process.stdout.write(JSON.stringify(tools.map((tool) => tool.name)) + "\n");

for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  [answer, asked] = [call.answer, undefined];
  const result = await client.callTool({ name: call.name, arguments: call.arguments });
  process.stdout.write(JSON.stringify({ ...result, asked }) + "\n");
}
await client.close();
