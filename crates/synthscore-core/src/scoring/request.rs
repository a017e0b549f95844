//! A request's JSON: one list that is read an element at a time, and the options beside it.

use std::{collections::HashSet, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{
        self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor,
        value::MapDeserializer,
    },
};
use serde_json::{error::Category, value::RawValue};
use synthscore_chem::diagnostic::{InputCode, InputError};

/// No request has nearly this many options.
const MAX_FIELDS: usize = 64;

/// The top-level fields of a request that have not been taken yet. A `null` counts as absent.
#[derive(Default)]
pub struct Fields(Vec<(String, Box<RawValue>)>);

impl Fields {
    pub fn parse(body: &[u8]) -> Result<Self, InputError> {
        let json = serde_json::Deserializer::from_slice(body);
        Self::read(json, None, |_: de::IgnoredAny| Ok::<_, InputError>(()))
    }

    /// Reads a JSON object, handing each element of its field `list` to `each` as it goes by.
    pub fn read<'de, R, T, E>(
        mut json: serde_json::Deserializer<R>,
        list: Option<&str>,
        mut each: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Self, E>
    where
        R: serde_json::de::Read<'de>,
        T: Deserialize<'de>,
        E: From<InputError>,
    {
        let mut refusal = None;
        let mut each = |element| each(element).map_err(|error| refusal = Some(error)).is_ok();
        let visitor = Object { list, each: &mut each, element: PhantomData };
        let fields = json.deserialize_map(visitor).and_then(|fields| json.end().map(|()| fields));
        fields.map_err(|cause| {
            refusal.unwrap_or_else(|| match cause.classify() {
                Category::Data => InputError::option(format!("The body: {cause:.300}.")).into(),
                _ => InputError::new(
                    InputCode::MalformedBody,
                    format!("The body is not readable JSON: {cause}."),
                )
                .into(),
            })
        })
    }

    pub fn remove(&mut self, name: &str) -> Option<Box<RawValue>> {
        let at = self.0.iter().position(|field| field.0 == name)?;
        Some(self.0.remove(at).1)
    }

    /// Reads the fields that `T` has, and leaves the others.
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, InputError> {
        let fields = self.0.iter().map(|(name, value)| (name.as_str(), value.as_ref()));
        let (mut left, mut unknown) = (HashSet::new(), None);
        let mut ignored = |path: serde_ignored::Path| match path {
            serde_ignored::Path::Map { parent: serde_ignored::Path::Root, key } => {
                left.extend([key])
            }
            nested => unknown = Some(nested.to_string().replace(".?", "")),
        };
        let fields = MapDeserializer::<_, serde_json::Error>::new(fields);
        let taken = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
            fields,
            &mut ignored,
        ));
        let taken = taken.map_err(|error| {
            // serde_json counts from the start of the field, which would mislead.
            let cause = error.inner().to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |split| split.0);
            InputError::option(match error.path().iter().next() {
                Some(_) => format!("`{}`: {cause:.300}.", error.path()),
                None => format!("The request: {cause:.300}."),
            })
        })?;
        self.0.retain(|field| left.contains(&field.0));
        unknown.map_or(Ok(taken), |name| Err(unknown_field(&name)))
    }

    /// Takes the last fields, and refuses any other: a misspelt option must not pass for its default.
    pub fn finish<T: DeserializeOwned>(mut self) -> Result<T, InputError> {
        let taken = self.take()?;
        self.0.first().map_or(Ok(taken), |field| Err(unknown_field(&field.0)))
    }
}

fn unknown_field(name: &str) -> InputError {
    InputError::option(format!("This request has no field `{name:.80}`."))
}

/// Visits the request's object, and then its list. `each` says whether to go on.
struct Object<'a, T> {
    list: Option<&'a str>,
    each: &'a mut dyn FnMut(T) -> bool,
    element: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<'_, T> {
    type Value = Fields;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let (mut fields, mut listed) = (Vec::new(), false);
        while let Some(name) = map.next_key::<String>()? {
            if Some(name.as_str()) == self.list {
                if std::mem::replace(&mut listed, true) {
                    return Err(de::Error::custom(format_args!("`{name}` is given twice")));
                }
                map.next_value_seed(Elements(&name, &mut *self.each))?;
            } else if let Some(value) = map.next_value()? {
                fields.push((name, value));
            }
            if fields.len() > MAX_FIELDS {
                return Err(de::Error::custom("too many fields"));
            }
        }
        match self.list {
            Some(list) if !listed => {
                Err(de::Error::custom(format_args!("the list `{list}` is missing")))
            }
            _ => Ok(Fields(fields)),
        }
    }
}

struct Elements<'a, T>(&'a str, &'a mut dyn FnMut(T) -> bool);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Elements<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Elements<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` as a list", self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while let Some(element) = elements.next_element()? {
            if !self.1(element) {
                return Err(de::Error::custom("refused"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scoring::screening::ScreeningOptions;

    fn options(json: &str) -> Result<ScreeningOptions, InputError> {
        Fields::parse(json.as_bytes())?.finish()
    }

    #[test]
    fn null_means_the_default() {
        let options =
            options(r#"{"model": null, "select": {"top_k": 3, "top_percent": null}}"#).unwrap();
        assert_eq!((options.model, options.select.unwrap().top_k), (None, Some(3)));
    }

    #[test]
    fn a_wrong_option_is_named() {
        for (json, named) in [
            (r#"{"modle": "mpscore"}"#, "`modle`"),
            (r#"{"select": {"topk": 3}}"#, "`select.topk`"),
            (r#"{"select": {"top_k": -3}}"#, "`select.top_k`"),
        ] {
            let error = options(json).unwrap_err();
            assert!(error.detail.contains(named), "{error}");
        }
    }
}
