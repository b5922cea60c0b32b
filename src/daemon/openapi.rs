//! The OpenAPI description, with its schemas taken from the types that are served.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::report::events::Events;
use crate::report::json::JsonReport;
use crate::report::pages::ResourceDetail;
use crate::report::{Filter, ReportFormat};

pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let report = schemas.subschema_for::<JsonReport>();
    let resource = schemas.subschema_for::<ResourceDetail>();
    let events = schemas.subschema_for::<Events>();
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "fleetdrift",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "The token is needed only beyond loopback.",
        },
        "security": [{"token": []}, {}],
        "paths": {
            "/api/v1/report": {"get": get_report(&report)},
            "/api/v1/resources/{id}": {"get": get_resource(&resource)},
            "/api/v1/changes": {"get": get_changes(&events)},
            "/api/v1/scans": {"post": operation("Scan now", Vec::new(), "202", json!({"application/json": {}}))},
            "/metrics": {"get": open_to_all("Prometheus metrics")},
            "/healthz": {"get": open_to_all("The daemon runs")},
            "/readyz": {"get": open_to_all("A scan has seen the estate; 503 until then")},
        },
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn get_report(report: &Schema) -> Value {
    let formats = json!({"enum": ReportFormat::ALL, "default": ReportFormat::Json});
    let mut parameters = vec![json!({"name": "format", "in": "query", "schema": formats}), time_parameter("at")];
    let filter = schemars::schema_for!(Filter).to_value();
    for (name, property) in filter["properties"].as_object().into_iter().flatten() {
        parameters.push(parameter(name, property["description"].as_str().unwrap_or_default()));
    }
    let mut content = json!({});
    for format in ReportFormat::ALL {
        content[format.media_type()] = json!({});
    }
    content[ReportFormat::Json.media_type()] = json!({"schema": report});
    operation("The report, now or as it was", parameters, "200", content)
}

fn get_resource(resource: &Schema) -> Value {
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}});
    let parameters = vec![id, parameter("scope", "provider/account/region")];
    operation("One resource, its findings and its history", parameters, "200", json_content(resource))
}

fn get_changes(events: &Schema) -> Value {
    let mut from = time_parameter("from");
    from["required"] = json!(true);
    operation("What happened between two times", vec![from, time_parameter("to")], "200", json_content(events))
}

fn operation(summary: &str, parameters: Vec<Value>, status: &str, content: Value) -> Value {
    let error = json!({"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}});
    json!({
        "summary": summary,
        "parameters": parameters,
        "responses": {
            status: {"description": summary, "content": content},
            "default": {"description": "Refused, with the reason", "content": json_content(&error)},
        },
    })
}

/// An operation that takes no token, and answers in plain text.
fn open_to_all(summary: &str) -> Value {
    json!({
        "summary": summary,
        "security": [],
        "responses": {"200": {"description": summary, "content": {"text/plain": {}}}},
    })
}

fn parameter(name: &str, description: &str) -> Value {
    json!({"name": name, "in": "query", "description": description, "schema": {"type": "string"}})
}

fn time_parameter(name: &str) -> Value {
    parameter(name, "RFC 3339, a date, or how long ago, such as 2h")
}

fn json_content(schema: &impl serde::Serialize) -> Value {
    json!({"application/json": {"schema": schema}})
}
