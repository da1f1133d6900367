database_name: classwatch
sqlalchemy_uri: postgresql+psycopg2://superset:XXXXXXXXXX@localhost:5432/classwatch
expose_in_sqllab: true
allow_dml: false
allow_csv_upload: false
extra: {}
uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
