//! Seeded choices.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct Random(ChaCha8Rng);

impl Random {
    /// The choices for one subject. `TENON_SEED` picks others than CI's.
    pub fn new(subject: &str) -> Self {
        let seed = std::env::var("TENON_SEED").unwrap_or_default();
        let mix = |hash: u64, byte| hash.wrapping_mul(131).wrapping_add(u64::from(byte));
        Self(ChaCha8Rng::seed_from_u64(seed.bytes().chain(subject.bytes()).fold(0, mix)))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// The text with one character added, dropped or replaced.
    pub fn typo(&mut self, text: &str) -> String {
        let mut letters: Vec<char> = text.chars().collect();
        let others: Vec<char> = "019afzAXT -_.,:/@+=%<>()\"é".chars().chain(text.chars()).collect();
        let place = self.below(letters.len() + 1);
        match self.below(3) {
            0 if place < letters.len() => drop(letters.remove(place)),
            1 if place < letters.len() => letters[place] = *self.pick(&others),
            _ => letters.insert(place, *self.pick(&others)),
        }
        letters.into_iter().collect()
    }
}
