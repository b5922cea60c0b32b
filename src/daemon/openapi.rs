//! The OpenAPI description, with its schemas taken from the types that are served.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::history::OF_CHANGES;
use crate::report::events::Events;
use crate::report::json::JsonReport;
use crate::report::pages::ResourceDetail;
use crate::report::show::Shown;
use crate::report::{Filter, ReportFormat};

pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let report = schemas.subschema_for::<JsonReport>();
    let resource = schemas.subschema_for::<ResourceDetail>();
    let events = schemas.subschema_for::<Events>();
    let shown = schemas.subschema_for::<Shown>();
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
            "/api/v1/snapshots/{id}": {"get": get_snapshot(&shown)},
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
    parameters.extend(filter_parameters());
    let mut content = json!({});
    for format in ReportFormat::ALL {
        content[format.media_type()] = json!({});
    }
    content[ReportFormat::Json.media_type()] = json!({"schema": report});
    operation("The report, now or as it was", parameters, "200", content)
}

fn filter_parameters() -> Vec<Value> {
    let filter = schemars::schema_for!(Filter).to_value();
    let properties = filter["properties"].as_object().into_iter().flatten();
    properties.map(|(name, property)| parameter(name, property["description"].as_str().unwrap_or_default())).collect()
}

fn resource_parameters() -> Vec<Value> {
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}});
    vec![id, parameter("scope", "provider/account/region")]
}

fn get_resource(resource: &Schema) -> Value {
    operation("One resource, its findings and its history", resource_parameters(), "200", json_content(resource))
}

fn get_snapshot(shown: &Schema) -> Value {
    let mut parameters = resource_parameters();
    parameters.push(time_parameter("at"));
    operation("One resource's stored fields, now or as they were", parameters, "200", json_content(shown))
}

fn get_changes(events: &Schema) -> Value {
    let mut parameters = vec![time_parameter("from"), time_parameter("to")];
    parameters[0]["required"] = json!(true);
    parameters.extend(filter_parameters());
    parameters.retain(|parameter| OF_CHANGES.iter().any(|name| parameter["name"] == *name));
    operation("What happened between two times", parameters, "200", json_content(events))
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
    parameter(name, "A time as reports print it, RFC 3339, a date, or how long ago, such as 2h")
}

fn json_content(schema: &impl serde::Serialize) -> Value {
    json!({"application/json": {"schema": schema}})
}
