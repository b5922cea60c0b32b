//! What a specification may unpack and expand to.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::{capped, capped_at, each, passes};
use crate::support::binary::{Run, Sandbox};

const REFERENCES: &str = "references expand to more than 2 values for each byte";

fn diff(old: &str, new: &str) -> Run {
    capped(Sandbox::offline().write("1.json", old).write("2.json", new), "spec diff 1.json 2.json")
}

fn schema(definitions: &str, properties: &str) -> String {
    format!(r#"{{"typeName": "A::B::C", "definitions": {{{definitions}}}, "properties": {{{properties}}}}}"#)
}

fn to(name: impl std::fmt::Display) -> String {
    format!(r##"{{"$ref": "#/definitions/{name}"}}"##)
}

/// Resource types that each have two to the power of `levels` leaves of this kind.
fn doubling(types: &[impl AsRef<str>], levels: usize, name: &str, leaf: &str) -> String {
    let both = |n| format!(r#"{{"Properties": {{"A{name}": {{"Type": "T{n}"}}, "B{name}": {{"Type": "T{n}"}}}}}}"#);
    format!(
        r#"{{"PropertyTypes": {{{}, "T{levels}": {{"PrimitiveType": "{leaf}"}}}}, "ResourceTypes": {{{}}}}}"#,
        each(levels, |n| format!(r#""T{n}": {}"#, both(n + 1))),
        each(types.len(), |n| format!(r#""{}": {}"#, types[n].as_ref(), both(1))),
    )
}

/// In parts, each given with how often it is repeated.
fn gzipped(parts: &[(&str, usize)]) -> Vec<u8> {
    let part = |(text, times): &(&str, usize)| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        gzip.write_all(text.as_bytes()).unwrap();
        gzip.finish().unwrap().repeat(*times)
    };
    parts.iter().flat_map(part).collect()
}

#[test]
fn an_archive_has_limits_whatever_size_it_claims() {
    let run = |bytes: Vec<u8>| capped_at(384, Sandbox::offline().write("a.gz", bytes), "spec diff a.gz a.gz");
    let (spec, spaces) = (schema("", ""), " ".repeat(1 << 20));
    passes(run(gzipped(&[(&spec[..9], 1), (&spec[9..], 1), (&spaces, 2)])), "0 modified");
    run(gzipped(&[(&spaces, 4096)])).refused(&["limit of 256 MiB"]);
    run(gzipped(&[(r#"{"a": ["#, 1), (&"0,".repeat(100_000), 201)])).refused(&["limit of 20000000 lines and values"]);

    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("a.json", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(spaces.as_bytes()).unwrap();
    let mut zip = zip.finish().unwrap().into_inner();
    let entry = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[entry + 24..entry + 28].copy_from_slice(&1u32.to_le_bytes());
    run(zip).refused(&["damaged"]);
}

#[test]
fn a_download_has_a_limit_whether_or_not_it_tells_its_size() {
    for header in ["Content-Length: 268435457", "Connection: close"] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/spec.json", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                write!(stream, "HTTP/1.1 200 OK\r\n{header}\r\n\r\n").unwrap();
                std::io::copy(&mut std::io::repeat(b' '), &mut stream).ok();
            }
        });
        capped_at(1024, &Sandbox::offline(), &format!("spec diff {url} {url}")).refused(&["limit of 256 MiB"]);
    }
}

#[test]
fn references_that_fan_out_are_refused() {
    let all = |value: &str| each(5000, |n| format!(r#""P{n}": {value}"#));
    let values = each(5000, |n| n.to_string());
    let shared = all(r#"{"Value": {"ValueType": "V"}}"#);
    let status = r##"{"properties": {"status": {"$ref": "#"}, "again": {"$ref": "#"}}}"##;
    for bomb in [
        schema(&format!(r#""D": {{"enum": [{values}]}}"#), &all(&to("D"))),
        schema(&format!(r#""D": {{"oneOf": [{values}]}}"#), &all(&to("D"))),
        schema(
            &format!(r#""D": {{"properties": {{{}}}}}"#, all("{}")),
            &all(&format!(r#"{{"allOf": [{}]}}"#, to("D"))),
        ),
        format!(
            r#"{{"ValueTypes": {{"V": {{"AllowedValues": [{values}]}}}}, "ResourceTypes": {{"A": {{"Properties": {{{shared}}}}}}}}}"#
        ),
        format!(
            r#"{{"kind": "CustomResourceDefinition", "spec": {{"group": "a", "names": {{"kind": "B"}},
            "versions": [{{"name": "v1", "schema": {{"openAPIV3Schema": {status}}}}}]}}}}"#
        ),
    ] {
        diff(&bomb, &bomb).refused(&[REFERENCES]);
    }
}

#[test]
fn cycles_end_and_many_definitions_are_read_whole() {
    let cycles = format!(r#""A": {}, "B": {}, "L": {{"items": {}}}"#, to("B"), to("A"), to("L"));
    let cycles = schema(&cycles, &format!(r##""A": {}, "L": {}, "All": {{"$ref": "#"}}"##, to("A"), to("L")));
    let definitions = each(20_000, |n| format!(r#""{n}": {{"type": "string"}}"#));
    for spec in [cycles, schema(&definitions, &each(20_000, |n| format!(r#""P{n}": {}"#, to(n))))] {
        passes(diff(&spec, &spec), "0 modified");
    }
}

#[test]
fn paths_have_a_limit_for_each_type_and_changes_for_the_whole_diff() {
    let same = |spec: String| diff(&spec, &spec);
    passes(same(doubling(&["A"], 18, "", "String")), "0 modified");
    for bomb in [doubling(&["A"], 19, "", "String"), doubling(&["A"], 18, &"n".repeat(1000), "String")] {
        same(bomb).refused(&["A has more than 1000000 paths"]);
    }
    let links = each(101, |n| format!(r#""{n}": {{"properties": {{"P": {}}}}}"#, to(n + 1)));
    same(schema(&links, &format!(r#""P": {}"#, to(0)))).refused(&["nested more than 100 deep"]);

    let many = Vec::from_iter((0..1000).map(|n| format!("R{n}")));
    diff(&doubling(&many, 16, "", "String"), &doubling(&many, 16, "", "Integer")).refused(&["500000 changes"]);
    same(doubling(&many, 10, &"n".repeat(4000), "String")).refused(&["20000000 paths"]);
}

#[test]
fn writing_rules_has_the_limits_of_a_diff() {
    let sandbox = Sandbox::offline();
    sandbox.write("1.json", doubling(&["AWS::AutoScaling::AutoScalingGroup"], 60, "", "String"));
    capped(&sandbox, "spec rules 1.json --name rules").refused(&["more than 1000000 paths"]);
}
