// What the page knows about the service besides its jobs.

import { get } from "./api.js";

const orNothing = (error) => (error.status === 404 ? null : Promise.reject(error));

export class Known {
  demo = null;
  workers = null;
  /** Uploaded graphs by id; null for one that has been deleted. */
  graphs = new Map();

  async learnDemo() {
    this.demo = await get("demo").catch(orNothing);
  }

  async learnWorkers() {
    this.workers = (await get("healthz", { signal: AbortSignal.timeout(10_000) })).workers;
  }

  async learnGraphs(jobs) {
    for (const { source } of jobs.map((job) => job.spec)) {
      if (source.kind === "graph" && !this.graphs.has(source.id)) {
        this.graphs.set(source.id, await get(`graphs/${encodeURIComponent(source.id)}`).catch(orNothing));
      }
    }
  }

  isDemo(job) {
    return this.demo !== null && job.spec.source.url === this.demo.job.source.url;
  }

  /** The true vertices and edges of what the job measures, where they are known. */
  truth(job) {
    if (this.isDemo(job)) return this.demo;
    const { source, start } = job.spec;
    const graph = source.kind === "graph" && this.graphs.get(source.id);
    const inLargest = graph && (start === null || graph.components === 1);
    return inLargest ? { vertices: graph.component_vertices, edges: graph.component_edges } : null;
  }
}
