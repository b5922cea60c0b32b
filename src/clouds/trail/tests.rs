use super::*;
use crate::model::{Kind, Purpose};

/// Flips a flag at random over a year, and scans at random, with a log that is late, forgets, and is at times cut short.
#[test]
fn a_proof_never_outlives_a_change_that_is_past_its_delay() {
    let is_attribute = |field: &FieldId| field.seen.call().is_some_and(|call| call.purpose == Purpose::Attribute);
    let field = FieldId::all().filter(is_attribute).find(|field| field.kind == Kind::Flag).unwrap();
    let mut proofs = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut now: Time = "2026-01-01T00:00:00Z".parse().unwrap();
        let mut known = Known { value: Value::Flag(false), at: now, evidence: Evidence::Exact };
        // When each change was made, and when the log got it.
        let mut flips: Vec<(Time, Time)> = Vec::new();
        let mut trail = Trail::default();
        for _ in 0..100 {
            now += TimeDelta::minutes(random.choice([1, 5, 5, 30, 120, 3000, 100_000, 150_000]).unwrap());
            if random.u8(..4) == 0 {
                flips.push((now, now + TimeDelta::minutes(random.i64(0..=DELAY.num_minutes()))));
                continue;
            }
            if let Some(from) = trail.time_to_ask_from([&known].into_iter(), now) {
                assert!(from >= now - REACH);
                let whole_since = if random.u8(..8) == 0 { from + (now - from) / 2 } else { from };
                let mut changes = Vec::new();
                for (index, (at, logged_at)) in flips.iter().enumerate() {
                    if *at >= whole_since && *logged_at <= now {
                        let change = Change { at: *at, set_to: Some(Value::Flag(index % 2 == 0)) };
                        changes.push(LoggedChange { instance: "i-1".into(), field, change });
                    }
                }
                trail.add(Logged { changes, whole_since }, now);
            }
            let live = Value::Flag(flips.len() % 2 == 1);
            if trail.proves("i-1", field, &known, now) {
                let as_of = now - DELAY;
                assert!(known.value == live || flips.last().unwrap().0 >= as_of, "seed {seed}");
                proofs += 1;
            } else {
                known = Known { value: live, at: now, evidence: Evidence::Exact };
            }
        }
    }
    assert!(proofs > 5000, "{proofs}");
}
