import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses, so that the site works under any path.
  base: './',
  // The page's content security policy admits no data: URL, and the engine is one large chunk by design.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 4000 },
});
