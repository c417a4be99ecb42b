use proptest::prelude::*;
use regex_automata::meta::Regex;

use super::schema::{form, parameters};
use super::*;

fn refusal(role: Role, name: &str, arguments: Value) -> String {
    Call::parse(role, name, arguments).unwrap_err()
}

/// `schema`, and every one inside it.
fn within(schema: &Value) -> Vec<&Value> {
    let inner = parameters(schema).map(|it| it.1).chain(schema.get("items"));
    inner.flat_map(within).chain([schema]).collect()
}

fn all_schemas() -> impl Iterator<Item = &'static Value> {
    Tool::ALL.iter().flat_map(|tool| within(tool.schema()))
}

#[test]
fn each_example_passes_for_the_roles_that_have_its_tool_and_the_rest_are_told_what_to_use() {
    for (tool, role) in Tool::ALL.iter().flat_map(|tool| Role::ALL.map(|role| (tool, role))) {
        assert!(tool.example().is_object(), "{}", tool.name);
        match Call::parse(role, tool.name, tool.example()) {
            Ok(_) => assert!(tool.roles.contains(&role)),
            Err(why) => {
                assert!(!tool.roles.contains(&role), "{why}");
                let instead = if role == Role::Navi { "project_message" } else { tool.instead };
                assert!(!instead.is_empty() && why.ends_with(instead), "{why}");
            }
        }
    }
}

#[test]
fn schemas_are_small_bounded_and_use_only_what_is_enforced() {
    const KNOWN: &str = "type description default properties required additionalProperties items minItems \
                         maxItems minimum maximum maxLength pattern enum";
    for schema in all_schemas() {
        let has = |keyword| schema.get(keyword).is_some();
        assert!(
            schema.as_object().unwrap().keys().all(|key| KNOWN.split(' ').any(|it| it == key)),
            "{schema}"
        );
        assert_eq!(has("pattern"), form(schema).is_some(), "{schema}");
        let is_bounded = match schema["type"].as_str().unwrap() {
            "string" => {
                has("maxLength") || has("enum") || has("pattern") && schema["pattern"] != schema::LINE
            }
            "array" => has("maxItems"),
            "integer" => has("maximum"),
            "object" => schema["additionalProperties"] == false,
            other => other == "boolean",
        };
        assert!(is_bounded, "{schema}");
        let most = schema["maxLength"].as_u64().unwrap_or(0) as usize;
        assert!(most * char::MAX.len_utf8() <= crate::message::MAX_BYTES, "{schema}");
    }
    let bytes = |role| Tool::of(role).map(|tool| tool.schema().to_string().len()).sum::<usize>();
    assert!(bytes(Role::Lead) < 28_000 && bytes(Role::Writer) < 4500, "{:?}", Role::ALL.map(bytes));
}

#[test]
fn a_refusal_names_the_parameter_the_limit_and_the_way_out() {
    let spawn = |more: Value| {
        let mut arguments = args::SpawnAgent::TOOL.example();
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        refusal(Role::Lead, "spawn_agent", arguments).replace("spawn_agent: ", "")
    };
    for (more, why) in [
        (json!({"title": "é".repeat(81)}), "title has 81 characters, and the limit is 80; shorten it"),
        (json!({"title": "a\rb"}), "title has a line break; give one line"),
        (json!({"title": " \u{200b}"}), "title is blank; give one line of up to 80 characters"),
        (json!({"prompt": null}), "prompt is missing; give text of up to 8000 characters"),
        (
            json!({"prompt": "a\nb\x1b[2J"}),
            "prompt has the control character \\u{1b} on line 2, which would act as a key; take it out",
        ),
        (json!({"dependsOn": ["T1", "W2"]}), "dependsOn[1] is \"W2\"; give a task's id, such as T7"),
        (
            json!({"dependsOn": "T1"}),
            "dependsOn is \"T1\"; give a list of up to 64, each a task's id, such as T7",
        ),
        (json!({"depends_on": []}), "depends_on is not a parameter (did you mean dependsOn?)"),
        (
            json!({"kind": "qa", "qa": "yes"}),
            "kind is \"qa\"; give one of write, read, review. qa is \"yes\"; give true or false",
        ),
    ] {
        assert_eq!(spawn(more), why);
    }
    for (role, name, arguments, why) in [
        (Role::Lead, "spawn", json!({}), "there is no tool spawn; did you mean spawn_agent?"),
        (Role::Lead, "mcp__fm__close", json!({}), "there is no tool mcp__fm__close; did you mean close?"),
        (
            Role::Reader,
            "\x1b",
            json!({}),
            "there is no tool \\u{1b}; there are message_agent, review_read, decisions_search, memory_read, chat_image, brief_read, ask_lead, update_task",
        ),
        (
            Role::Writer,
            "ask_user",
            json!({}),
            "ask_user is for leads, navis, not writers; use ask_lead, and the lead asks the person if it has to",
        ),
        (
            Role::Writer,
            "brief_read",
            json!({"x": 1}),
            "brief_read: x is not a parameter (the tool takes none)",
        ),
        (Role::Lead, "agents", json!([1]), "agents: the input is [1]; give an object"),
        (Role::Lead, "agents", json!({"taskId": ""}), "agents: taskId is \"\"; give a task's id, such as T7"),
    ] {
        assert_eq!(refusal(role, name, arguments), why);
    }
}

#[test]
fn text_is_cleaned_and_what_is_null_or_blank_is_left_out() {
    assert!(matches!(Call::parse(Role::Lead, "agents", Value::Null), Ok(Call::Agents(_))));
    let arguments = json!({
        "workstreamId": "w3", "title": "Export\r\n", "prompt": "\u{feff}a\r\nb", "paths": null, "pr": " ",
    });
    let Ok(Call::SpawnAgent(call)) = Call::parse(Role::Lead, "spawn_agent", arguments) else { panic!() };
    assert_eq!((&*call.title, &*call.prompt, call.paths.len(), call.pr), ("Export", "a\nb", 0, None));
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (0.0..9.0).prop_map(|it: f64| json!(it)),
        "[TWQ0-9a\n\x1b ]{0,3}".prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 3, |inner| prop::collection::vec(inner, 0..3).prop_map(Value::from))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_the_check_passes_can_be_read(value in any_json()) {
        for tool in Tool::ALL {
            for (name, ..) in parameters(tool.schema()) {
                let mut arguments = tool.example();
                arguments[name] = value.clone();
                match check::arguments(tool.schema(), &mut arguments) {
                    Ok(()) => prop_assert!(tool.read(arguments).is_ok(), "{name}"),
                    Err(why) => prop_assert!(why.starts_with(name) && !why.contains(char::is_control), "{why}"),
                }
            }
        }
    }

    #[test]
    fn a_slug_is_what_its_pattern_says(text in "[aZ0._é -]{0,3}a{0,31}") {
        static PATTERN: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| Regex::new(schema::SLUG).unwrap());
        let fits = form(&json!({"pattern": schema::SLUG})).unwrap().fits;
        prop_assert_eq!(fits(&text), PATTERN.is_match(&text));
    }
}
