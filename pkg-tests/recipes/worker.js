/** Runs one of the shared cases, on a database of its own. */
import { connect } from 'redlet/cloudflare';
import * as recipes from 'redlet/recipes';
import { runCase } from './cases.js';

export { RedletObject } from 'redlet/cloudflare';

export default {
  async fetch(request, env) {
    const { name, shards } = await request.json();
    const client = () => connect(env.REDLET, { name: `${name} on ${shards}`, shards });
    return new Response(
      await runCase(name, recipes, client).then(
        () => 'passed',
        (error) => error.stack,
      ),
    );
  },
};
