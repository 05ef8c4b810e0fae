use super::*;
use proptest::{collection::vec, prelude::*, sample::Index};

fn check(list: &List, model: &[Vec<u8>], probe: usize) {
    assert_eq!(list.len(), model.len());
    assert!(list.iter().eq(model) && list.iter_from(End::Tail).eq(model.iter().rev()));
    assert!(list.range(probe..probe + 40).eq(model.iter().skip(probe).take(40)));
    assert_eq!(list.get(probe), model.get(probe).map(Vec::as_slice));
    for (node, next) in list.nodes.iter().zip(list.nodes.iter().skip(1)) {
        assert_eq!(node.next_position(), next.position);
    }
    for Node { items, .. } in &list.nodes {
        assert!(items.len() == 1 || !items.is_empty() && items.end() <= NODE_BYTES);
    }
}

fn item() -> impl Strategy<Value = Vec<u8>> {
    let len = prop::sample::select(&[0, 1, 1, 60, 60, 60, 300, 1500][..]);
    (b'0'..b'2', len).prop_map(|(byte, len)| vec![byte; len])
}

proptest! {
    #![proptest_config(crate::types::seeded(100))]
    #[test]
    fn behaves_as_a_vector(steps in vec((0..7u8, any::<bool>(), any::<Index>(), 1..40usize, item()), 0..120)) {
        let (mut list, mut model, limits) = (List::default(), Vec::new(), &Limits::default());
        for (action, head, index, count, item) in steps {
            let (end, index) = (if head { End::Head } else { End::Tail }, index.index(model.len() + 1));
            match action {
                0 => {
                    let mut popped = Vec::new();
                    list.pop(end, count, limits, &mut |item| popped.push(item.to_vec()));
                    let expected: Vec<_> = (0..count.min(model.len()))
                        .map(|_| model.remove(if head { 0 } else { model.len() - 1 }))
                        .collect();
                    prop_assert_eq!(popped, expected);
                }
                1 if index < model.len() => {
                    list.set(index, &item, limits);
                    model[index] = item;
                }
                2 if index < model.len() => {
                    let range = index..model.len().min(index + count * 3);
                    let unwanted: Vec<u8> = model[index].clone();
                    list.remove_equal(range.clone(), &unwanted, limits);
                    model.extract_if(range, |item| *item == unwanted).for_each(drop);
                }
                3 | 4 => {
                    list.insert(index, &item, limits);
                    model.insert(index, item);
                }
                _ => {
                    list.extend(end, &vec![&item[..]; count], limits);
                    let at = if head { 0 } else { model.len() };
                    model.splice(at..at, vec![item; count]);
                }
            }
            check(&list, &model, index);
        }
    }
}

#[test]
fn changes_its_encoding_at_the_lengths_where_redis_does() {
    let long = "a".repeat(126);
    let cases = [("a", 2730, 1363), (&long, 63, 31), ("5", 4094, 2044), ("100000", 1637, 817)];
    for (item, grown, shrunk) in cases {
        let (mut list, limits) = (List::default(), &Limits::default());
        while list.encoding() == "listpack" {
            list.push(End::Tail, item.as_bytes(), limits);
        }
        assert_eq!(list.len(), grown);
        while list.encoding() == "quicklist" {
            list.pop(End::Tail, 1, limits, &mut |_| {});
        }
        assert_eq!(list.len(), shrunk);
    }
}

#[test]
fn gives_memory_back() {
    let (mut list, limits) = (List::default(), &Limits::default());
    for index in 0..50_000 {
        list.push(End::Tail, if index % 500 == 0 { b"kept" } else { b"gone" }, limits);
    }
    assert!(list.heap_size() < 50_000 * 7);
    list.remove_equal(0..list.len(), b"gone", limits);
    assert_eq!(list.len(), 100);
    assert!(list.heap_size() < 2000);
}
