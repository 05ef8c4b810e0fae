import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { PACKAGE } from './paths.ts';

export interface SiteOptions {
  /** A folder to serve at `/`. */
  root?: string;
  /** Files by URL path, such as `{ '/worker.js': '…' }`. They win over `root`. */
  files?: Record<string, string | Uint8Array>;
  /** Sent with every response: a Content-Security-Policy, say. */
  headers?: Record<string, string>;
}

export interface Site {
  /** Ends in a slash. */
  url: string;
  close(): Promise<void>;
}

// No charset is sent: the package must not depend on one.
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** A page on which `import('redlet')` works. Import maps do not reach workers, which use `/redlet/index.js`. */
const BLANK_PAGE = `<!doctype html><title>Redlet</title><link rel="icon" href="data:,">
<script type="importmap">{"imports":{"redlet":"/redlet/index.js","redlet/slim":"/redlet/slim.js"}}</script>`;

/** Serves static files on loopback: the package's ES modules under `/redlet/` and, with no `root`, a blank page. */
export async function serveSite({ root, files, headers }: SiteOptions = {}): Promise<Site> {
  const read = async (path: string): Promise<string | Uint8Array | undefined> => {
    if (files && path in files) return files[path];
    if (path.startsWith('/redlet/')) return readFile(join(PACKAGE, 'dist', path.slice('/redlet/'.length)));
    if (root) return readFile(join(root, path));
    return path === '/index.html' ? BLANK_PAGE : undefined;
  };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url!, 'http://localhost').pathname.replace(/\/$/, '/index.html');
    const body = await read(path).catch(() => undefined);
    const type = TYPES[extname(path)] ?? 'application/octet-stream';
    response.writeHead(body === undefined ? 404 : 200, { 'content-type': type, ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
