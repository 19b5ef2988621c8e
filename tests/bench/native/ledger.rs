// A Rust program to profile with `--call-graph dwarf`: traits, closures, inlining and collections.
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::time::Instant;

#[derive(Default)]
struct Ledger {
    totals: BTreeMap<String, u64>,
    codes: HashMap<String, u64>,
}

trait Till {
    fn add(&mut self, item: &str) -> u64;
}

impl Till for Ledger {
    #[inline(never)]
    fn add(&mut self, item: &str) -> u64 {
        *self.codes.entry(item.to_uppercase()).or_default() += 1;
        let total = self.totals.entry(item.to_string()).or_default();
        *total += 1;
        *total
    }
}

#[inline(never)]
fn close_day(day: u64) -> u64 {
    let mut items: Vec<_> = (0..2000).map(|i| format!("item-{}", (day + i * i) % 900)).collect();
    items.sort();
    let mut till: Box<dyn Till> = Box::new(Ledger::default());
    items.iter().map(|item| till.add(item)).sum()
}

fn main() {
    let seconds: f64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let start = Instant::now();
    for day in (0..).take_while(|_| start.elapsed().as_secs_f64() < seconds) {
        black_box(close_day(day));
    }
}
