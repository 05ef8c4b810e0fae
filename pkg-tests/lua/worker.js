import { open } from 'redlet';
import { runCases } from './cases.js';

export default { fetch: async () => Response.json(await runCases(open)) };
