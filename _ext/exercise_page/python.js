// Python for the exercises: Pyodide in a worker, which is ended when code runs for too long.
"use strict";

// The value that a script of ours carries. A page on disk may load scripts, but not fetch files.
function sslLoad(address) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => (script.remove(), resolve(script.value));
    script.onerror = () => (script.remove(), reject(new Error(`${script.src.split("?")[0]} did not load`)));
    document.head.append(script);
  });
}

// The worker's whole program. It is sent there as text, so it can use nothing outside itself.
// It uses no Blob either, since WebKit cannot read one in a worker that has no origin.
function sslWorker() {
  let runner;

  // The reverse of pack() in tools/fetch.py.
  async function unpack(pieces) {
    const bytes = pieces.map((piece) => {
      const text = atob(piece), array = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) array[i] = text.charCodeAt(i);
      return array;
    });
    const packed = new ReadableStream({ start: (out) => (bytes.forEach((part) => out.enqueue(part)), out.close()) });
    const stream = packed.pipeThrough(new DecompressionStream("gzip"));
    const all = new Uint8Array(await new Response(stream).arrayBuffer());
    let at = all.indexOf(10) + 1;
    const sizes = Object.entries(JSON.parse(new TextDecoder().decode(all.subarray(0, at))));
    return Object.fromEntries(sizes.map(([name, size]) => [name, all.slice(at, (at += size))]));
  }

  async function start({ pieces, modules }) {
    const files = await unpack(pieces);
    const run = (name) => import(`data:text/javascript,${encodeURIComponent(new TextDecoder().decode(files[name]))}`);
    // Pyodide asks for its files by address. They are all here, so nothing goes to the network.
    self.fetch = async (address) => {
      const file = files[String(address).split("/").pop()];
      return new Response(file, { status: file ? 200 : 404, headers: { "Content-Type": "application/wasm" } });
    };
    const pyodide = await (await run("pyodide.mjs")).loadPyodide({
      indexURL: "file:///pyodide/",
      createPyodideModule: (await run("pyodide.asm.mjs")).default,
      stdin: () => null,
    });
    const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
    pyodide.unpackArchive(files["numpy.whl"], "wheel", { extractDir });
    for (const [name, text] of Object.entries(modules)) pyodide.FS.writeFile(`${extractDir}/${name}.py`, text);
    runner = pyodide.pyimport("runner");
  }

  self.onmessage = async ({ data }) => {
    try {
      const show = (printed) => postMessage({ printed });
      postMessage({ result: data.pieces ? await start(data) : JSON.parse(runner.check(data.tests, data.code, show)) });
    } catch (error) {
      postMessage({ failure: String(error.message ?? error).trim().split("\n").pop() });
    }
  };
}

class SslPython {
  static SECONDS = 10;
  #pieces = [];
  #worker = null;
  #ready = null;
  #abort = null;
  report = () => {}; // told how far the start has come: (words, a share or undefined)

  constructor(addresses) {
    this.addresses = addresses;
  }

  // Resolves once Python can take a check. After a failure, the next call tries again.
  start(modules) {
    this.modules = modules;
    return (this.#ready ??= this.#start().catch((error) => {
      this.#end();
      throw error;
    }));
  }

  async #start() {
    const { addresses } = this, pieces = this.#pieces;
    const tell = () => this.report(
      `Loading Python: ${pieces.filter(Boolean).length} of ${addresses.length} MB`,
      pieces.filter(Boolean).length / addresses.length,
    );
    tell();
    const loads = await Promise.allSettled(addresses.map(async (address, i) => {
      pieces[i] ??= await sslLoad(address);
      tell();
    }));
    for (const { reason } of loads) if (reason) throw reason;
    this.report("Starting Python");
    // From a data: address the worker starts on disk too, and cannot reach this site's storage.
    this.#worker = new Worker(`data:text/javascript,${encodeURIComponent(`(${sslWorker})()`)}`, { type: "module" });
    await this.#ask({ pieces, modules: this.modules });
  }

  // The verdict on `code`. Python is started anew after code that had to be stopped, or crashed it.
  async check(tests, code, show) {
    const detail = `Your code ran for ${SslPython.SECONDS} seconds. Does it have a loop that never ends?`;
    const timer = setTimeout(() => this.#abort({ status: "timed out", detail }), 1000 * SslPython.SECONDS);
    try {
      const verdict = await this.#ask({ tests: JSON.stringify(tests), code }, show);
      if (verdict.status === "out of memory") throw verdict; // only ending the worker gives it back
      return verdict;
    } catch (reason) {
      this.#end();
      this.report = () => {};
      this.start(this.modules).catch(() => {}); // the next check would meet the same error, and show it
      return reason.status ? reason : { status: "error", detail: `Your code crashed Python (${reason.message}).` };
    } finally {
      clearTimeout(timer);
    }
  }

  stop() {
    this.#abort({ status: "stopped", detail: "" });
  }

  #ask(message, show) {
    return new Promise((resolve, reject) => {
      this.#abort = reject;
      this.#worker.onerror = (event) => (event.preventDefault(), reject(new Error(event.message ?? "the worker did not start")));
      this.#worker.onmessage = ({ data }) => {
        if ("printed" in data) show(data.printed);
        else if ("failure" in data) reject(new Error(data.failure));
        else resolve(data.result);
      };
      this.#worker.postMessage(message);
    });
  }

  #end() {
    this.#worker?.terminate();
    this.#worker = this.#ready = null;
  }
}
