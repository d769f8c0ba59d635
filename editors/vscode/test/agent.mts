// A coding agent, as far as the scenarios need one: an MCP client that cannot ask the user itself.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { home, until, work } from "./world.mjs";

interface Run {
  status: string;
  output: string;
  requestId: string;
}

export class Agent {
  private readonly child = spawn(`${home}/termlsp`, ["mcp"], { cwd: work, stdio: ["pipe", "pipe", "inherit"] });
  private readonly replies = new Map<number, unknown>();
  private calls = 0;

  static async start(): Promise<Agent> {
    const agent = new Agent();
    createInterface(agent.child.stdout).on("line", (line) => {
      const reply = JSON.parse(line) as { id: number };
      agent.replies.set(reply.id, reply);
    });
    await agent.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } });
    agent.send({ method: "notifications/initialized" });
    return agent;
  }

  private send(message: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  private async request(method: string, params: object): Promise<unknown> {
    const id = ++this.calls;
    this.send({ id, method, params });
    await until(`a reply to ${JSON.stringify(params)}`, () => this.replies.has(id));
    return this.replies.get(id);
  }

  async call(name: string, args: object): Promise<Run> {
    const reply = (await this.request("tools/call", { name, arguments: args })) as { result?: { structuredContent?: Run } };
    if (!reply.result?.structuredContent) throw new Error(JSON.stringify(reply));
    return reply.result.structuredContent;
  }

  close(): void {
    this.child.stdin.end();
  }
}
