export { commands } from '../generated/commands.js';
export type * from './command-info.js';
