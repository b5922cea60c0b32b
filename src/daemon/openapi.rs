//! The OpenAPI description, with its schemas taken from the types that are served.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::report::events::Events;
use crate::report::pages::ResourceDetail;
use crate::report::{Filter, ReportFormat};

pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let (report, found, events) = (
        schemas.subschema_for::<crate::report::json::JsonReport>(),
        schemas.subschema_for::<ResourceDetail>(),
        schemas.subschema_for::<Events>(),
    );
    let query = |name: &str, about: &str| json!({"name": name, "in": "query", "description": about, "schema": {"type": "string"}});
    let time = |name| query(name, "RFC 3339, a date, or how long ago, such as 2h");
    let filter = schemars::schema_for!(Filter).to_value();
    let filters = filter["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, part)| query(name, part["description"].as_str().unwrap_or_default()));
    let format =
        json!({"name": "format", "in": "query", "schema": {"enum": ReportFormat::ALL, "default": ReportFormat::Json}});
    let mut from = time("from");
    from["required"] = json!(true);

    let as_json = |schema| json!({"application/json": {"schema": schema}});
    let each_format = ReportFormat::ALL.iter().map(|format| {
        (
            format.media_type().to_owned(),
            if *format == ReportFormat::Json { json!({"schema": report}) } else { json!({}) },
        )
    });
    let error = json!({"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}});
    let operation = |summary: &str, parameters: Value, status: &str, content: Value| {
        let refused =
            json!({"description": "Refused, with the reason", "content": {"application/json": {"schema": error}}});
        json!({"summary": summary, "parameters": parameters, "responses": {status: {"description": summary, "content": content}, "default": refused}})
    };
    let open = |summary: &str| json!({"get": {"summary": summary, "security": [], "responses": {"200": {"description": summary, "content": {"text/plain": {}}}}}});
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "fleetdrift", "version": env!("CARGO_PKG_VERSION"), "description": "The token is needed only beyond loopback."},
        "security": [{"token": []}, {}],
        "paths": {
            "/api/v1/report": {"get": operation("The report, now or as it was", [format, time("at")].into_iter().chain(filters).collect(), "200", Map::from_iter(each_format).into())},
            "/api/v1/resources/{id}": {"get": operation("One resource, its findings and its history", json!([id, query("scope", "provider/account/region")]), "200", as_json(found))},
            "/api/v1/changes": {"get": operation("What happened between two times", json!([from, time("to")]), "200", as_json(events))},
            "/api/v1/scans": {"post": operation("Scan now", json!([]), "202", json!({"application/json": {}}))},
            "/metrics": open("Prometheus metrics"),
            "/healthz": open("The daemon runs"),
            "/readyz": open("A scan has seen the estate; 503 until then"),
        },
        "components": {"schemas": schemas.take_definitions(true), "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    })
}
