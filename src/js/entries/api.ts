export { ReplyError } from '../engine/reply-error.js';
