//! Seeded random expressions. Most are of the types that their places need, and some are not.

use fastrand::Rng;

/// In a form, `§` and a letter stand for another expression: a String, Number, Bool, List, Map, or anything.
const KINDS: [(char, &[&str], &[&str]); 5] = [
    (
        'S',
        &[r#""""#, r#""a""#, r#""b""#, r#""1""#, r#""true""#, r#""a-B c""#, r#"" é\n""#, "var.name", "var.x"],
        &[
            r#""${§S}-${§N}""#,
            r#""%{ if §B ~} a %{~ else } ${§S}%{ endif }""#,
            r#""%{ for k, v in §L }${k}:${v} %{ endfor }""#,
            "<<-E\n  ${§S ~}\n   b\n  %{~ if §B }\n  c\n  %{ endif ~}\n  E\n",
            "lower(§S)",
            "title(§S)",
            "trimspace(§S)",
            "trim(§S, §S)",
            "trimprefix(§S, §S)",
            "substr(§S, §N, §N)",
            "replace(§S, §S, §S)",
            r#"replace(§S, "/(a|\\W)?/", "<$1>")"#,
            "join(§S, §L)",
            r#"format("%s|%3v", §S, §A)"#,
            r#"format("%03d", §N)"#,
            "coalesce(§S, §S)",
            "element(§L, §N)",
            "lookup(§M, §S, §S)",
            "one(§L)",
            "§L[§N]",
            "§M[§S]",
            "§M.a",
            "tostring(§A)",
            "jsonencode(§A)",
            "urlencode(§S)",
            r#"cidrsubnet("10.0.0.0/16", §N, §N)"#,
        ],
    ),
    (
        'N',
        &["0", "1", "2", "3", "(-1)", "0.5", "10"],
        &[
            "§N + §N",
            "§N - §N",
            "§N * §N",
            "§N / §N",
            "§N % §N",
            "-§N",
            "ceil(§N / §N)",
            "floor(§N / §N)",
            "max(§N, §N)",
            "pow(§N, §N)",
            "sum(§L)",
            "length(§A)",
            "index(§L, §S)",
            "tonumber(§S)",
        ],
    ),
    (
        'B',
        &["true", "false"],
        &[
            "§A == §A",
            "§S != §S",
            "§N <= §N",
            "§B && §B",
            "§B || §B",
            "!§B",
            "can(§A)",
            "contains(§L, §A)",
            "alltrue([§B, §B])",
            "anytrue([§B, §B])",
            "startswith(§S, §S)",
        ],
    ),
    (
        'L',
        &["[]", r#"["a"]"#, "[2, 1]", "var.names", "var.ports", "[var.x]"],
        &[
            "[§S, §S]",
            "[§A, §A]",
            "[§M, §M]",
            "[for v in §L : [v, §S] if §B]",
            "[for k, v in §M : k]",
            "§A[*]",
            "§L[*].a",
            "concat(§L, §L)",
            "coalescelist(§L, §L)",
            "compact(§L)",
            "distinct(§L)",
            "flatten([§L, §A])",
            "chunklist(§L, §N)",
            "slice(§L, §N, §N)",
            "sort(§L)",
            "reverse(§L)",
            "range(§N, §N)",
            "split(§S, §S)",
            "values(§M)",
            "keys(§M)",
            "tolist(§L)",
            "toset(§L)",
            "setunion(§L, §L)",
            "setsubtract(§L, §L)",
            "setintersection(§L, §L)",
            "setproduct(§L, §L)",
            r#"formatlist("%s%s", §L, §S)"#,
        ],
    ),
    (
        'M',
        &["{}", "{ a = 1 }", "var.tags", "var.disks[0]", "{ a = var.x }"],
        &[
            "{ a = §A, b = §A }",
            "{ (§S) = §S }",
            "{ for v in §L : v => §A }",
            "{ for k, v in §M : §S => v... }",
            "merge(§M, §M)",
            "merge([§M, §M]...)",
            "tomap(§M)",
            "zipmap(§L, §L)",
            "jsondecode(jsonencode(§M))",
        ],
    ),
];

/// It may refer to `var.x`, which the caller declares.
pub fn expression(random: &mut Rng) -> String {
    let depth = random.u32(1..=3);
    of_kind('A', depth, random)
}

fn of_kind(kind: char, depth: u32, random: &mut Rng) -> String {
    let fitting = KINDS.iter().find(|(letter, ..)| *letter == kind && random.u8(..20) > 0);
    let (kind, leaves, forms) = fitting.unwrap_or(&KINDS[random.usize(..KINDS.len())]);
    let form = match random.u8(..40) {
        0 => return "null".into(),
        _ if depth == 0 => return leaves[random.usize(..leaves.len())].into(),
        1..=4 => format!("§B ? §{kind} : §{kind}"),
        5..=7 => format!("try(§{kind}, §{kind})"),
        _ => forms[random.usize(..forms.len())].into(),
    };
    let mut pieces = form.split('§');
    let mut text = format!("({}", pieces.next().unwrap());
    for piece in pieces {
        let inner_depth = random.u32(..depth).max(random.u32(..depth));
        text += &of_kind(piece.chars().next().unwrap(), inner_depth, random);
        text += &piece[1..];
    }
    text + ")"
}
