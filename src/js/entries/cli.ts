#!/usr/bin/env node
import { main } from '../node/cli.js';
import { serve } from './node.js';

main(process.argv.slice(2), serve);
