//! Decides which waiting call runs next, so that no tenant can hold up the others.
//!
//! Tenants take turns, and each may run only so many calls at once, which leaves workers free for the rest.
//! When the queue is full, it is the tenant with the most in it that loses a call.

use std::collections::{HashMap, VecDeque};

use tenon_value::Str;

pub struct FairQueue<T> {
    tenants: HashMap<Str, Tenant<T>>,
    /// The tenants that have a call waiting and may run another, each once.
    turns: VecDeque<Str>,
    weight: usize,
    capacity: usize,
    running_per_tenant: usize,
}

struct Tenant<T> {
    waiting: VecDeque<(T, usize)>,
    weight: usize,
    running: usize,
}

impl<T> Tenant<T> {
    fn has_turn(&self, running_per_tenant: usize) -> bool {
        !self.waiting.is_empty() && self.running < running_per_tenant
    }
}

impl<T> FairQueue<T> {
    pub fn new(capacity: usize, running_per_tenant: usize) -> Self {
        Self { tenants: HashMap::new(), turns: VecDeque::new(), weight: 0, capacity, running_per_tenant }
    }

    /// Adds a call, and gives back those for which there is no room; perhaps that very one.
    pub fn push(&mut self, tenant: &Str, call: T, weight: usize) -> Vec<T> {
        // However large a call is, it fits into an empty queue.
        let weight = weight.min(self.capacity);
        self.change(tenant, |tenant| {
            tenant.waiting.push_back((call, weight));
            tenant.weight += weight;
        });
        let mut refused = Vec::new();
        while self.weight > self.capacity {
            let heaviest = self
                .tenants
                .iter()
                .max_by_key(|(name, each)| (each.weight, *name == tenant))
                .map(|(name, _)| name.clone());
            refused.extend(heaviest.and_then(|name| self.take(&name, VecDeque::pop_back, 0)));
        }
        refused
    }

    /// The next call to run. Its tenant counts as running it until [`Self::finish`].
    pub fn pop(&mut self) -> Option<(Str, T)> {
        let name = self.turns.front()?.clone();
        let call = self.take(&name, VecDeque::pop_front, 1)?;
        if self.turns.front() == Some(&name) {
            self.turns.rotate_left(1);
        }
        Some((name, call))
    }

    pub fn finish(&mut self, tenant: &Str) {
        self.change(tenant, |tenant| tenant.running -= 1);
    }

    pub fn has_runnable(&self) -> bool {
        !self.turns.is_empty()
    }

    /// How many calls wait, and how many run.
    pub fn load(&self) -> (usize, usize) {
        self.tenants
            .values()
            .fold((0, 0), |(waiting, running), each| (waiting + each.waiting.len(), running + each.running))
    }

    fn take(
        &mut self,
        name: &Str,
        end: impl FnOnce(&mut VecDeque<(T, usize)>) -> Option<(T, usize)>,
        started: usize,
    ) -> Option<T> {
        self.change(name, |tenant| {
            let (call, weight) = end(&mut tenant.waiting)?;
            tenant.weight -= weight;
            tenant.running += started;
            Some(call)
        })
    }

    /// Changes a tenant, and keeps the totals and the turns in step with it.
    fn change<R>(&mut self, name: &Str, change: impl FnOnce(&mut Tenant<T>) -> R) -> R {
        let tenant = self.tenants.entry(name.clone()).or_insert_with(|| Tenant {
            waiting: VecDeque::new(),
            weight: 0,
            running: 0,
        });
        let (had_turn, weight) = (tenant.has_turn(self.running_per_tenant), tenant.weight);
        let result = change(tenant);
        self.weight = self.weight + tenant.weight - weight;
        match (had_turn, tenant.has_turn(self.running_per_tenant)) {
            (false, true) => self.turns.push_back(name.clone()),
            (true, false) => {
                _ = self.turns.iter().position(|each| each == name).and_then(|at| self.turns.remove(at))
            }
            _ => {}
        }
        if tenant.waiting.is_empty() && tenant.running == 0 {
            self.tenants.remove(name);
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn push_all(queue: &mut FairQueue<&'static str>, calls: &[&'static str]) -> Vec<&'static str> {
        calls.iter().flat_map(|call| queue.push(&call[..1].into(), call, 1)).collect()
    }

    fn start_all(queue: &mut FairQueue<&'static str>) -> Vec<&'static str> {
        std::iter::from_fn(|| queue.pop()).map(|(_, call)| call).collect()
    }

    #[test]
    fn tenants_take_turns() {
        let mut queue = FairQueue::new(10, 10);
        push_all(&mut queue, &["a1", "a2", "a3", "b1", "c1", "b2"]);
        assert_eq!(start_all(&mut queue), ["a1", "b1", "c1", "a2", "b2", "a3"]);
    }

    #[test]
    fn a_tenant_runs_only_so_many_calls_at_once() {
        let mut queue = FairQueue::new(10, 2);
        push_all(&mut queue, &["a1", "a2", "a3", "b1"]);
        assert_eq!(start_all(&mut queue), ["a1", "b1", "a2"]);
        queue.finish(&"a".into());
        assert_eq!(start_all(&mut queue), ["a3"]);
    }

    #[test]
    fn a_full_queue_refuses_the_tenant_that_fills_it() {
        let mut queue = FairQueue::new(3, 10);
        assert_eq!(
            push_all(&mut queue, &["a1", "a2", "a3", "a4", "b1", "c1", "d1"]),
            ["a4", "a3", "a2", "d1"]
        );
        assert_eq!(start_all(&mut queue), ["a1", "b1", "c1"]);
    }

    #[test]
    fn nothing_is_kept_of_a_tenant_that_has_left() {
        let mut queue = FairQueue::new(3, 1);
        assert!(queue.push(&"a".into(), "larger than the queue", 100).is_empty());
        start_all(&mut queue);
        queue.finish(&"a".into());
        assert_eq!((queue.tenants.len(), queue.turns.len(), queue.weight), (0, 0, 0));
    }
}
