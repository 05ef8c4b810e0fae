//! The sizes at which a collection leaves its packed encoding. Names and defaults are Redis's.

#[derive(Clone, Copy)]
pub struct Limits {
    pub hash_max_listpack_entries: usize,
    pub hash_max_listpack_value: usize,
    pub set_max_intset_entries: usize,
    pub set_max_listpack_entries: usize,
    pub set_max_listpack_value: usize,
    pub zset_max_listpack_entries: usize,
    pub zset_max_listpack_value: usize,
    /// Elements in a node if positive; -1 to -5 stand for nodes of 4 to 64 kB.
    pub list_max_listpack_size: i32,
    pub stream_node_max_bytes: usize,
    pub stream_node_max_entries: usize,
    /// What XCFGSET starts from in a new stream.
    pub stream_idmp_duration: usize,
    pub stream_idmp_maxsize: usize,
    pub hll_sparse_max_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            hash_max_listpack_entries: 512,
            hash_max_listpack_value: 64,
            set_max_intset_entries: 512,
            set_max_listpack_entries: 128,
            set_max_listpack_value: 64,
            zset_max_listpack_entries: 128,
            zset_max_listpack_value: 64,
            list_max_listpack_size: -2,
            stream_node_max_bytes: 4096,
            stream_node_max_entries: 100,
            stream_idmp_duration: 100,
            stream_idmp_maxsize: 100,
            hll_sparse_max_bytes: 3000,
        }
    }
}
