//! Iterator chains and collections, which inline deeply. Each round has its own copy of the generic code.
//! It runs for as many rounds as its argument says.

use std::collections::{BTreeMap, BinaryHeap, HashMap};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Word<const KIND: u64> {
    text: String,
    weight: u64,
}

#[inline(never)]
fn exercise<const KIND: u64>(seed: u64) -> u64 {
    let mut words: Vec<Word<KIND>> =
        std::iter::successors(Some(seed | 1), |state| Some(state.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
            .map(|state| state >> 50)
            .filter(|number| number % 7 != KIND)
            .map(|number| Word { text: format!("{number:x}"), weight: number % 13 })
            .take(500)
            .collect();
    words.sort();
    let mut counts = HashMap::new();
    for word in &words {
        *counts.entry(word.clone()).or_insert(0) += word.weight;
    }
    let ordered: BTreeMap<_, _> = counts.into_iter().collect();
    let heap: BinaryHeap<_> = ordered.keys().cloned().collect();
    heap.into_sorted_vec()
        .iter()
        .zip(ordered.values())
        .flat_map(|(word, count)| word.text.bytes().map(move |byte| u64::from(byte) * count))
        .sum()
}

fn main() {
    let rounds: u64 = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(1);
    let kinds = [exercise::<0>, exercise::<1>, exercise::<2>, exercise::<3>];
    let sum: u64 = (0..rounds).flat_map(|round| kinds.iter().map(move |kind| kind(round))).sum();
    println!("{}", sum);
}
