import { createRoot } from 'react-dom/client';
import { open } from 'redlet';
import { Cart } from './cart.js';

// Every tab that opens this name shares one keyspace, which IndexedDB keeps.
const db = await open({ name: 'shop' });

createRoot(document.getElementById('root')!).render(<Cart db={db} />);
