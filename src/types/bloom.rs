//! A scalable Bloom filter (Almeida and others, 2007): a chain of plain filters, called layers.
//! When the last has taken its capacity, a larger one follows, with half its rate of false
//! positives. The first has half the rate that was asked for, so the sum stays below that.
//!
//! A layer with k probes has 1.5 k bits for each item. That leaves 1 - e^(-2/3), or 48.7%, of its
//! bits set when it is full, and its rate under 2^-k. So halving the rate is one probe more, and
//! all sizes are integers that follow from the header. The filter is held as it is stored:
//!
//! ```text
//! [version: u8] [first layer's probes: u8] [expansion: u16] [first layer's capacity: u32]
//! [items: u64] [the bits of each layer]…                                     little-endian
//! ```
//!
//! An item's probes come from its XXH3 hash. Stored filters depend on that, and on [`probes`].

use xxhash_rust::xxh3::xxh3_64;

const VERSION: u8 = 1;
const HEADER: usize = 16;
/// More probes than the hash has bits would tell no more items apart.
const MAX_PROBES: u8 = 64;
const MAX_LAYERS: usize = 1024;
/// As for a string. It also keeps a 32-bit draw even enough over a layer's bytes.
const MAX_BYTES: u64 = 512 << 20;

/// What a filter is made for.
#[derive(Clone, Copy)]
pub struct BloomPlan {
    /// Between 0 and 1.
    pub error_rate: f64,
    /// At least 1.
    pub capacity: u32,
    /// How many times more items each layer takes than the last. With 0 there is only one.
    pub expansion: u16,
}

impl Default for BloomPlan {
    fn default() -> Self {
        Self { error_rate: 0.01, capacity: 100, expansion: 2 }
    }
}

impl BloomPlan {
    /// The bytes of a new filter, or `None` if that is more than a filter may have.
    pub fn size(&self) -> Option<usize> {
        self.first_layer().size_after(HEADER)
    }

    fn first_layer(&self) -> Layer {
        let mut rate = if self.expansion == 0 { self.error_rate } else { self.error_rate / 2.0 };
        let mut probes = 0;
        while probes < 2 || rate < 1.0 && probes < MAX_PROBES {
            rate *= 2.0;
            probes += 1;
        }
        Layer { probes, capacity: self.capacity.into() }
    }
}

#[derive(Clone, Copy)]
struct Layer {
    probes: u8,
    capacity: u64,
}

impl Layer {
    /// The eight spare bytes matter to a tiny layer, whose share of set bits varies widely.
    fn size(self) -> u64 {
        self.capacity * u64::from(self.probes) * 3 / 16 + 8
    }

    /// The size of a filter of `bytes` once it has this layer too, if it may be so large.
    fn size_after(self, bytes: usize) -> Option<usize> {
        Some(bytes as u64 + self.size()).filter(|&size| size <= MAX_BYTES).map(|size| size as usize)
    }
}

/// Why an item was not added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BloomRefusal {
    /// The filter is full, and was made not to grow.
    Fixed,
    /// It has as many layers or bytes as a filter may.
    TooLarge,
    /// It must grow to this many bytes, and there was no room.
    NoRoom(usize),
}

#[derive(Clone)]
pub struct Bloom(Vec<u8>);

/// The sums over a filter's layers, and the layer that would come next.
struct Extent {
    layers: usize,
    capacity: u64,
    next: Layer,
}

impl Default for Bloom {
    fn default() -> Self {
        Self::new(&BloomPlan::default())
    }
}

impl Bloom {
    /// The plan must have a [`BloomPlan::size`].
    pub fn new(plan: &BloomPlan) -> Self {
        let layer = plan.first_layer();
        let mut bytes = vec![0; HEADER + layer.size() as usize];
        bytes[..2].copy_from_slice(&[VERSION, layer.probes]);
        bytes[2..4].copy_from_slice(&plan.expansion.to_le_bytes());
        bytes[4..8].copy_from_slice(&plan.capacity.to_le_bytes());
        Self(bytes)
    }

    /// The stored form.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Takes a stored form back, if it is a well-formed one.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let filter = Self(bytes);
        let [VERSION, 2..=MAX_PROBES, ..] = *filter.0.first_chunk::<HEADER>()? else { return None };
        let (mut layer, mut size, mut layers) = (filter.first_layer(), HEADER, 0);
        while size < filter.0.len() && layer.capacity > 0 && layers < MAX_LAYERS {
            (size, layer, layers) =
                (layer.size_after(size)?, filter.layer_after(layer), layers + 1);
        }
        (layers > 0 && size == filter.0.len() && filter.len() <= filter.capacity())
            .then_some(filter)
    }

    /// How many items were added and found to be new.
    pub fn len(&self) -> u64 {
        u64::from_le_bytes(self.field(8))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many items the present layers take.
    pub fn capacity(&self) -> u64 {
        self.extent().capacity
    }

    pub fn layers(&self) -> usize {
        self.extent().layers
    }

    pub fn expansion(&self) -> u16 {
        u16::from_le_bytes(self.field(2))
    }

    pub fn heap_size(&self) -> usize {
        self.0.capacity()
    }

    pub fn contains(&self, item: &[u8]) -> bool {
        self.has(xxh3_64(item))
    }

    /// Adds an item, and says whether it was surely new. To grow, the filter moves to a larger
    /// block, which must not be more than `room` bytes.
    pub fn insert(&mut self, item: &[u8], room: usize) -> Result<bool, BloomRefusal> {
        let hash = xxh3_64(item);
        if self.has(hash) {
            return Ok(false);
        }
        let (len, extent) = (self.len(), self.extent());
        if len == extent.capacity {
            self.grow(&extent, room)?;
        }
        if let Some((start, layer)) = self.placed_layers().last() {
            probes(hash, layer).for_each(|(byte, bit)| self.0[start + byte] |= bit);
        }
        self.0[8..HEADER].copy_from_slice(&(len + 1).to_le_bytes());
        Ok(true)
    }

    fn has(&self, hash: u64) -> bool {
        self.placed_layers().any(|(start, layer)| {
            probes(hash, layer).all(|(byte, bit)| self.0[start + byte] & bit != 0)
        })
    }

    #[cold]
    fn grow(&mut self, extent: &Extent, room: usize) -> Result<(), BloomRefusal> {
        if self.expansion() == 0 {
            return Err(BloomRefusal::Fixed);
        }
        let size = extent.next.size_after(self.0.len()).filter(|_| extent.layers < MAX_LAYERS);
        let size = size.ok_or(BloomRefusal::TooLarge)?;
        if size > room || self.0.try_reserve_exact(size - self.0.len()).is_err() {
            return Err(BloomRefusal::NoRoom(size));
        }
        self.0.resize(size, 0);
        Ok(())
    }

    fn extent(&self) -> Extent {
        let start = Extent { layers: 0, capacity: 0, next: self.first_layer() };
        self.placed_layers().fold(start, |extent, (_, layer)| Extent {
            layers: extent.layers + 1,
            capacity: extent.capacity + layer.capacity,
            next: self.layer_after(layer),
        })
    }

    /// Each layer, with the offset of its bits.
    fn placed_layers(&self) -> impl Iterator<Item = (usize, Layer)> {
        std::iter::successors(Some((HEADER, self.first_layer())), |&(start, layer)| {
            let end = start + layer.size() as usize;
            (end < self.0.len()).then(|| (end, self.layer_after(layer)))
        })
    }

    fn first_layer(&self) -> Layer {
        Layer { probes: self.0[1], capacity: u32::from_le_bytes(self.field(4)).into() }
    }

    fn layer_after(&self, layer: Layer) -> Layer {
        let capacity = layer.capacity * u64::from(self.expansion());
        Layer { probes: (layer.probes + 1).min(MAX_PROBES), capacity }
    }

    fn field<const N: usize>(&self, at: usize) -> [u8; N] {
        *self.0[at..].first_chunk().expect("a whole header")
    }
}

/// The byte and the bit of each probe. Each is mixed anew: the usual two hashes, added again and
/// again, collide too often in a small layer to reach a low rate.
fn probes(mut hash: u64, layer: Layer) -> impl Iterator<Item = (usize, u8)> {
    let size = layer.size();
    (0..layer.probes).map(move |_| {
        hash = (hash ^ hash >> 32).wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
        ((((hash >> 32) * size) >> 32) as usize, 1 << (hash >> 29 & 7))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(error_rate: f64, capacity: u32, expansion: u16, items: u32) -> Bloom {
        let mut filter = Bloom::new(&BloomPlan { error_rate, capacity, expansion });
        for item in 0..items {
            filter.insert(&item.to_le_bytes(), usize::MAX).unwrap();
        }
        filter
    }

    #[test]
    fn keeps_every_item_and_its_error_rate() {
        const TRIALS: u32 = 50_000;
        let cases = [
            (0.01, 5000, 0, 5000),
            (0.0078125, 5000, 0, 5000),
            (0.25, 5000, 0, 5000),
            (0.001, 3, 0, 3),
            (0.01, 100, 2, 25_500),
            (0.0078125, 1, 2, 8191),
            (0.001, 100, 4, 8500),
            (0.1, 500, 1, 10_000),
        ];
        for (rate, capacity, expansion, items) in cases {
            let filter = filled(rate, capacity, expansion, items);
            assert!((0..items).all(|item| filter.contains(&item.to_le_bytes())));
            let wrong =
                (items..items + TRIALS).filter(|item| filter.contains(&item.to_le_bytes())).count();
            let measured = wrong as f64 / f64::from(TRIALS);
            assert!(measured <= rate, "{measured} for {rate}, {capacity}, {expansion}");
        }
    }

    #[test]
    fn grows_only_when_full_and_allowed() {
        let mut filter = filled(1e-9, 10, 3, 40);
        assert_eq!((filter.len(), filter.capacity(), filter.layers()), (40, 40, 2));
        assert_eq!(filter.insert(&7u32.to_le_bytes(), 0), Ok(false));
        assert_eq!(filter.insert(b"new", 100), Err(BloomRefusal::NoRoom(16 + 66 + 188 + 564)));
        assert_eq!(filter.insert(b"new", usize::MAX), Ok(true));
        assert_eq!((filter.len(), filter.capacity(), filter.layers()), (41, 130, 3));
        assert_eq!(filled(1e-9, 10, 0, 10).insert(b"new", usize::MAX), Err(BloomRefusal::Fixed));
        assert_eq!(
            filled(1e-9, 1, 1, 1024).insert(b"new", usize::MAX),
            Err(BloomRefusal::TooLarge)
        );
    }

    #[test]
    fn the_stored_form_is_fixed() {
        let header = [1, 8, 2, 0, 2, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0];
        let bits = [16, 0, 5, 64, 0, 128, 0, 8, 0, 16, 0];
        assert_eq!(filled(0.01, 2, 2, 1).as_bytes(), [&header[..], &bits].concat());
    }

    #[test]
    fn a_damaged_form_is_refused_or_harmless() {
        let bytes = filled(0.01, 4, 2, 20).as_bytes().to_vec();
        assert!(Bloom::from_bytes(bytes.clone()).unwrap().contains(&19u32.to_le_bytes()));
        assert!((0..bytes.len()).all(|len| Bloom::from_bytes(bytes[..len].to_vec()).is_none()));
        for (at, value) in (0..HEADER).flat_map(|at| (0..=255).map(move |value| (at, value))) {
            let mut damaged = bytes.clone();
            damaged[at] = value;
            if let Some(mut filter) = Bloom::from_bytes(damaged) {
                assert!(filter.insert(b"new", 1 << 20).is_err() || filter.contains(b"new"));
            }
        }
    }
}
