


SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;


CREATE TABLE public.agents (
    id bigint NOT NULL,
    public_id text NOT NULL,
    domain_id bigint NOT NULL,
    status text NOT NULL,
    settings json NOT NULL,
    meanings json NOT NULL,
    category text NOT NULL,
    search_text text NOT NULL,
    creator_id bigint NOT NULL,
    created_at timestamp without time zone NOT NULL,
    updated_at timestamp without time zone NOT NULL
);



CREATE SEQUENCE public.agents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.agents_id_seq OWNED BY public.agents.id;



CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);



CREATE TABLE public.allowed_origins (
    origin text NOT NULL,
    domain_id bigint NOT NULL
);



CREATE TABLE public.conversations (
    id text NOT NULL,
    user_id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    channel text NOT NULL,
    title text NOT NULL,
    turn_count bigint NOT NULL,
    lease text,
    lease_expires_at timestamp without time zone,
    stop_requested boolean NOT NULL,
    reach json NOT NULL,
    withheld_through bigint NOT NULL,
    created_at timestamp without time zone NOT NULL,
    updated_at timestamp without time zone NOT NULL,
    is_kept boolean DEFAULT true NOT NULL,
    closed_at_turn bigint,
    client_metadata json,
    agent_id bigint,
    folded_title text
);



CREATE TABLE public.domains (
    id bigint NOT NULL,
    uuid text NOT NULL,
    name text NOT NULL,
    revision text NOT NULL
);



CREATE SEQUENCE public.domains_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.domains_id_seq OWNED BY public.domains.id;



CREATE TABLE public.embed_secrets (
    domain_id bigint NOT NULL,
    salt text NOT NULL,
    created_at timestamp without time zone NOT NULL
);



CREATE TABLE public.export_parts (
    export_id text NOT NULL,
    "position" bigint NOT NULL,
    content bytea NOT NULL
);



CREATE TABLE public.exports (
    id text NOT NULL,
    conversation_id text NOT NULL,
    filename text NOT NULL,
    mime_type text NOT NULL,
    size bigint NOT NULL,
    reach json NOT NULL,
    created_at timestamp without time zone NOT NULL
);



CREATE TABLE public.failed_attempts (
    id bigint NOT NULL,
    account text NOT NULL,
    source text NOT NULL,
    failed_at timestamp without time zone NOT NULL
);



CREATE SEQUENCE public.failed_attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.failed_attempts_id_seq OWNED BY public.failed_attempts.id;



CREATE TABLE public.gates (
    id text NOT NULL,
    conversation_id text NOT NULL,
    message_id bigint NOT NULL,
    status text NOT NULL,
    call json NOT NULL,
    change json NOT NULL,
    prompt text NOT NULL,
    turn_state json NOT NULL,
    created_at timestamp without time zone NOT NULL,
    expires_at timestamp without time zone NOT NULL
);



CREATE TABLE public.host_users (
    user_id bigint NOT NULL,
    domain_id bigint NOT NULL,
    subject text NOT NULL
);



CREATE TABLE public.import_choices (
    id bigint NOT NULL,
    domain_id bigint NOT NULL,
    title text NOT NULL,
    document json NOT NULL,
    updated_at timestamp without time zone NOT NULL
);



CREATE SEQUENCE public.import_choices_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.import_choices_id_seq OWNED BY public.import_choices.id;



CREATE TABLE public.invitations (
    user_id bigint NOT NULL,
    digest text NOT NULL,
    expires_at timestamp without time zone NOT NULL
);



CREATE TABLE public.journal (
    id bigint NOT NULL,
    uuid text NOT NULL,
    tenant_id bigint NOT NULL,
    user_id bigint NOT NULL,
    schema_id bigint NOT NULL,
    operation text NOT NULL,
    record_count bigint NOT NULL,
    channel text NOT NULL,
    request text NOT NULL,
    conversation_id text,
    created_at timestamp without time zone NOT NULL,
    undoes text,
    details json
);



CREATE SEQUENCE public.journal_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.journal_id_seq OWNED BY public.journal.id;



CREATE TABLE public.journal_records (
    entry_id bigint NOT NULL,
    record_uuid text NOT NULL,
    version bigint NOT NULL,
    before json,
    after json,
    "position" bigint
);



CREATE TABLE public.known_sources (
    account text NOT NULL,
    source text NOT NULL,
    expires_at timestamp without time zone NOT NULL
);



CREATE TABLE public.message_counts (
    domain_id bigint NOT NULL,
    month text NOT NULL,
    subject text NOT NULL,
    used bigint NOT NULL
);



CREATE TABLE public.messages (
    id bigint NOT NULL,
    conversation_id text NOT NULL,
    turn bigint NOT NULL,
    role text NOT NULL,
    body json NOT NULL,
    created_at timestamp without time zone NOT NULL,
    folded_text text
);



CREATE SEQUENCE public.messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.messages_id_seq OWNED BY public.messages.id;



CREATE TABLE public.metered_messages (
    id text NOT NULL,
    agent_id bigint NOT NULL,
    user_id bigint NOT NULL,
    conversation_id text,
    turn bigint NOT NULL,
    tier text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    credits bigint NOT NULL,
    created_at timestamp without time zone NOT NULL
);



CREATE TABLE public.pins (
    id text NOT NULL,
    user_id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    "position" bigint NOT NULL,
    query json NOT NULL,
    kind text NOT NULL,
    drawing json,
    scope json,
    title text NOT NULL,
    is_renamed boolean NOT NULL,
    unpinned_at timestamp without time zone
);



CREATE TABLE public.policies (
    id bigint NOT NULL,
    domain_id bigint NOT NULL,
    role text NOT NULL,
    namespace text NOT NULL,
    document json NOT NULL
);



CREATE SEQUENCE public.policies_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.policies_id_seq OWNED BY public.policies.id;



CREATE TABLE public.projects (
    id bigint NOT NULL,
    uuid text NOT NULL,
    name text NOT NULL,
    domain_id bigint NOT NULL
);



CREATE SEQUENCE public.projects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.projects_id_seq OWNED BY public.projects.id;



CREATE TABLE public.provider_accounts (
    domain_id bigint NOT NULL,
    issuer text NOT NULL,
    subject text NOT NULL,
    user_id bigint NOT NULL
);



CREATE TABLE public.quotas (
    domain_id bigint NOT NULL,
    subject text NOT NULL,
    messages bigint NOT NULL
);



CREATE TABLE public.records_1 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 text COLLATE pg_catalog."C",
    c2_folded text COLLATE pg_catalog."C",
    c3 text COLLATE pg_catalog."C",
    c3_folded text COLLATE pg_catalog."C",
    c4 text COLLATE pg_catalog."C",
    c4_folded text COLLATE pg_catalog."C",
    c5 text COLLATE pg_catalog."C",
    c5_folded text COLLATE pg_catalog."C",
    c6 timestamp without time zone,
    c7 timestamp without time zone
);



CREATE SEQUENCE public.records_1_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_1_id_seq OWNED BY public.records_1.id;



CREATE TABLE public.records_2 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 bigint,
    c3 text COLLATE pg_catalog."C",
    c3_folded text COLLATE pg_catalog."C",
    c4 bigint,
    c5 bigint,
    c6 date,
    c7 timestamp without time zone,
    c8 text COLLATE pg_catalog."C",
    c8_folded text COLLATE pg_catalog."C",
    c9 timestamp without time zone,
    c10 timestamp without time zone
);



CREATE SEQUENCE public.records_2_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_2_id_seq OWNED BY public.records_2.id;



CREATE TABLE public.records_3 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 text COLLATE pg_catalog."C",
    c2_folded text COLLATE pg_catalog."C",
    c3 text COLLATE pg_catalog."C",
    c3_folded text COLLATE pg_catalog."C",
    c4 text COLLATE pg_catalog."C",
    c4_folded text COLLATE pg_catalog."C",
    c5 bigint,
    c6 text COLLATE pg_catalog."C",
    c6_folded text COLLATE pg_catalog."C",
    c7 timestamp without time zone,
    c8 timestamp without time zone
);



CREATE SEQUENCE public.records_3_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_3_id_seq OWNED BY public.records_3.id;



CREATE TABLE public.records_4 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 text COLLATE pg_catalog."C",
    c2_folded text COLLATE pg_catalog."C",
    c3 bigint,
    c4 timestamp without time zone,
    c5 timestamp without time zone
);



CREATE SEQUENCE public.records_4_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_4_id_seq OWNED BY public.records_4.id;



CREATE TABLE public.records_5 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 text COLLATE pg_catalog."C",
    c2_folded text COLLATE pg_catalog."C",
    c3 text COLLATE pg_catalog."C",
    c3_folded text COLLATE pg_catalog."C",
    c4 text COLLATE pg_catalog."C",
    c4_folded text COLLATE pg_catalog."C",
    c5 bigint,
    c6 bigint,
    c7 double precision,
    c8 boolean,
    c9 date,
    c10 timestamp without time zone,
    c11 timestamp without time zone,
    c12 text COLLATE pg_catalog."C",
    c12_folded text COLLATE pg_catalog."C",
    c13 text COLLATE pg_catalog."C",
    c13_folded text COLLATE pg_catalog."C",
    c14 text COLLATE pg_catalog."C",
    c14_folded text COLLATE pg_catalog."C",
    c15 text COLLATE pg_catalog."C",
    c15_folded text COLLATE pg_catalog."C",
    c16 text COLLATE pg_catalog."C",
    c17 text COLLATE pg_catalog."C",
    c17_folded text COLLATE pg_catalog."C",
    c18 text COLLATE pg_catalog."C",
    c18_folded text COLLATE pg_catalog."C",
    c19 bigint,
    c20 timestamp without time zone,
    c21 timestamp without time zone
);



CREATE SEQUENCE public.records_5_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_5_id_seq OWNED BY public.records_5.id;



CREATE TABLE public.records_6 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 text COLLATE pg_catalog."C",
    c2_folded text COLLATE pg_catalog."C",
    c3 timestamp without time zone,
    c4 timestamp without time zone
);



CREATE SEQUENCE public.records_6_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_6_id_seq OWNED BY public.records_6.id;



CREATE TABLE public.records_7 (
    id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    version bigint NOT NULL,
    c1 text COLLATE pg_catalog."C",
    c2 text COLLATE pg_catalog."C",
    c2_folded text COLLATE pg_catalog."C",
    c3 bigint,
    c4 timestamp without time zone,
    c5 timestamp without time zone
);



CREATE SEQUENCE public.records_7_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.records_7_id_seq OWNED BY public.records_7.id;



CREATE TABLE public.retired_ids (
    table_name text NOT NULL,
    last_id bigint NOT NULL
);



CREATE TABLE public.schemas (
    id bigint NOT NULL,
    domain_id bigint NOT NULL,
    namespace text NOT NULL,
    type text NOT NULL,
    document json NOT NULL,
    layout json NOT NULL
);



CREATE SEQUENCE public.schemas_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.schemas_id_seq OWNED BY public.schemas.id;



CREATE TABLE public.sign_ins (
    id text NOT NULL,
    user_id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    refresh_id text NOT NULL,
    expires_at timestamp without time zone NOT NULL,
    vouched_until timestamp without time zone,
    spent_refresh_id text,
    refreshed_at timestamp without time zone
);



CREATE TABLE public.spent_vouchers (
    domain_id bigint NOT NULL,
    jti text NOT NULL,
    spent_at timestamp without time zone NOT NULL
);



CREATE TABLE public.tenants (
    id bigint NOT NULL,
    uuid text NOT NULL,
    name text NOT NULL,
    project_id bigint NOT NULL
);



CREATE SEQUENCE public.tenants_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.tenants_id_seq OWNED BY public.tenants.id;



CREATE TABLE public.upload_parts (
    upload_id text NOT NULL,
    file bigint NOT NULL,
    "position" bigint NOT NULL,
    content bytea NOT NULL
);



CREATE TABLE public.uploads (
    id text NOT NULL,
    user_id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    status text NOT NULL,
    run text NOT NULL,
    state json NOT NULL,
    updated_at timestamp without time zone NOT NULL
);



CREATE TABLE public.users (
    id bigint NOT NULL,
    uuid text NOT NULL,
    domain_id bigint NOT NULL,
    tenant_id bigint NOT NULL,
    email text NOT NULL,
    full_name text NOT NULL,
    role text NOT NULL,
    password_hash text,
    timezone text NOT NULL,
    attributes json NOT NULL,
    disabled boolean NOT NULL,
    created_at timestamp without time zone NOT NULL,
    follows_browser boolean DEFAULT false NOT NULL
);



CREATE SEQUENCE public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;



ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;



ALTER TABLE ONLY public.agents ALTER COLUMN id SET DEFAULT nextval('public.agents_id_seq'::regclass);



ALTER TABLE ONLY public.domains ALTER COLUMN id SET DEFAULT nextval('public.domains_id_seq'::regclass);



ALTER TABLE ONLY public.failed_attempts ALTER COLUMN id SET DEFAULT nextval('public.failed_attempts_id_seq'::regclass);



ALTER TABLE ONLY public.import_choices ALTER COLUMN id SET DEFAULT nextval('public.import_choices_id_seq'::regclass);



ALTER TABLE ONLY public.journal ALTER COLUMN id SET DEFAULT nextval('public.journal_id_seq'::regclass);



ALTER TABLE ONLY public.messages ALTER COLUMN id SET DEFAULT nextval('public.messages_id_seq'::regclass);



ALTER TABLE ONLY public.policies ALTER COLUMN id SET DEFAULT nextval('public.policies_id_seq'::regclass);



ALTER TABLE ONLY public.projects ALTER COLUMN id SET DEFAULT nextval('public.projects_id_seq'::regclass);



ALTER TABLE ONLY public.records_1 ALTER COLUMN id SET DEFAULT nextval('public.records_1_id_seq'::regclass);



ALTER TABLE ONLY public.records_2 ALTER COLUMN id SET DEFAULT nextval('public.records_2_id_seq'::regclass);



ALTER TABLE ONLY public.records_3 ALTER COLUMN id SET DEFAULT nextval('public.records_3_id_seq'::regclass);



ALTER TABLE ONLY public.records_4 ALTER COLUMN id SET DEFAULT nextval('public.records_4_id_seq'::regclass);



ALTER TABLE ONLY public.records_5 ALTER COLUMN id SET DEFAULT nextval('public.records_5_id_seq'::regclass);



ALTER TABLE ONLY public.records_6 ALTER COLUMN id SET DEFAULT nextval('public.records_6_id_seq'::regclass);



ALTER TABLE ONLY public.records_7 ALTER COLUMN id SET DEFAULT nextval('public.records_7_id_seq'::regclass);



ALTER TABLE ONLY public.schemas ALTER COLUMN id SET DEFAULT nextval('public.schemas_id_seq'::regclass);



ALTER TABLE ONLY public.tenants ALTER COLUMN id SET DEFAULT nextval('public.tenants_id_seq'::regclass);



ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);



INSERT INTO public.agents VALUES (1, 'agent_5c0c405ea185d42d882f', 1, 'active', '{"name":"Order desk","system_prompt":"Be brief.","data_scope":{"tables":["order"],"fields":{},"read_only":true},"description":"","category":"","model":"Fast","status":"active","welcome_message":"","suggested_prompts":[],"output_preferences":{"default_format":"table","chart_enabled":true}}', '{"order":{"entity":"order","fields":{}}}', '', 'order desk
', 1, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.alembic_version VALUES ('0012');



INSERT INTO public.allowed_origins VALUES ('https://app.example.com', 1);



INSERT INTO public.conversations VALUES ('b58cc08f-178e-4583-b0a6-1d435e2bc30d', 6, 1, 'api', 'hello', 1, NULL, NULL, false, '{"order":{"hidden":["cost"],"path":"customer.region","values":["north"]}}', 0, '2026-07-15 12:00:00', '2026-07-15 12:00:00', true, NULL, NULL, 1, NULL);
INSERT INTO public.conversations VALUES ('talk', 6, 1, 'chat', 'list customers', 1, NULL, NULL, false, '{"customer":{"hidden":["credit_note"],"path":"region","values":["north"]},"order":{"hidden":["cost"],"path":"customer.region","values":["north"]}}', 0, '2026-07-15 12:00:00', '2026-07-15 12:00:00', true, NULL, NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('work', 1, 1, 'api', 'export the customers', 2, NULL, NULL, false, '{"customer":{"hidden":[]},"order":{"hidden":[]},"ticket":{"hidden":[]},"maker":{"hidden":[]},"sample":{"hidden":[]},"invoice":{"hidden":[]},"part":{"hidden":[]}}', 0, '2026-07-15 12:00:00', '2026-07-15 12:00:00', false, NULL, NULL, NULL, NULL);



INSERT INTO public.domains VALUES (1, '1f4f8f71-a22d-4306-ac95-468b9294b9b4', 'default', '96ba2aba-c154-4370-95d1-1f9e962f2c91');



INSERT INTO public.embed_secrets VALUES (1, '6470c77d7626c0cb54ae6f8d5b1fa28b', '2026-07-15 12:00:00');



INSERT INTO public.export_parts VALUES ('c150c1aa-da1d-4203-a0e0-5e02732346e3', 0, '\xefbbbf4e616d652c456d61696c2c526567696f6e2c437265646974206e6f74650d0a4e6f72646c79732c706f7374406e6f72646c79732e6578616d706c652c4e6f7274682c70617973206c6174650d0a536f6c616e612c686f6c6140736f6c616e612e6578616d706c652c536f7574682c0d0a5ac3bc7269636820546f6f6c732c2c4e6f7274682c0d0a');



INSERT INTO public.exports VALUES ('c150c1aa-da1d-4203-a0e0-5e02732346e3', 'work', 'Customers 2026-07-15.csv', 'text/csv', 138, '{"customer":{"hidden":[]},"order":{"hidden":[]},"ticket":{"hidden":[]},"maker":{"hidden":[]},"sample":{"hidden":[]},"invoice":{"hidden":[]},"part":{"hidden":[]}}', '2026-07-15 12:00:00');



INSERT INTO public.failed_attempts VALUES (1, 'b5fc85e55755f9e0d030a10ab4429b6b2944855f9a0d60077fe832becbc41d72', 'unknown', '2026-07-15 12:00:00');



INSERT INTO public.gates VALUES ('gate_3b35619436bb382d1f85e67b', 'work', 12, 'waiting', '{"name":"update_order","arguments":{"filters":{"number":1},"total":"12.50"},"problem":"","id":"f4eN1scAt"}', '{"entity":"order","operation":"update","records":[{"uuid":"01a2d675-5197-7000-8000-00ef48882679","title":"1","version":1,"before":{"total":10.00},"after":{"total":12.50}}],"ignored_fields":[],"where":"number is 1","tested":["number"],"unchanged":0,"undoes":"","is_redo":false,"adjustments":{}}', 'Update order "1" where number is 1: total 10.00 → 12.50?', '{"provider":"openai","max_iterations":5,"gated":true,"number":2,"iterations":1,"request":"make order 1 12.50","meter":"","tier":"Fast"}', '2026-07-15 12:00:00', '2026-07-15 12:05:00');



INSERT INTO public.host_users VALUES (8, 1, '7');



INSERT INTO public.import_choices VALUES (1, 1, 'parts', '{"columns":["code","price"],"choice":{"entity":"part"}}', '2026-07-15 12:00:00');



INSERT INTO public.invitations VALUES (4, 'dbd28e7143e319a5ab66247dbb3550856f260135ee36b725872d8ced5118160b', '2026-07-22 12:00:00');



INSERT INTO public.journal VALUES (1, '873c03e9-ea1c-4707-8364-f2547a929733', 1, 1, 1, 'create', 3, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (2, 'b93b96e8-37fa-4d83-b65f-e4ed6b3761fa', 1, 1, 2, 'create', 4, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (3, 'e3994100-50f8-4bf7-9393-0ad933bc5808', 1, 1, 3, 'create', 3, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (4, '168a8630-ea5b-40f1-8929-089a8041fba0', 2, 2, 1, 'create', 1, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (5, 'f756936a-bc81-4855-b00e-89432e4421b6', 1, 5, 4, 'create', 3, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (6, '78416a95-379d-474f-86f1-a661e0d27f09', 1, 5, 5, 'create', 1, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (7, 'df46b9cb-4254-46c0-9d16-f60c9c42e225', 1, 1, 6, 'create', 2, 'test', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (8, 'a680213c-6a58-4968-b2af-61027a1ac34b', 1, 1, 3, 'delete', 1, 'api', '', NULL, '2026-07-15 12:00:00', NULL, NULL);
INSERT INTO public.journal VALUES (9, 'f2ca359a-a676-4120-97fe-5408abaa5de0', 1, 1, 3, 'create', 1, 'form', '', NULL, '2026-07-15 12:00:00', 'a680213c-6a58-4968-b2af-61027a1ac34b', NULL);
INSERT INTO public.journal VALUES (10, '8efc1b61-98c6-4ad0-b5a9-000adf24532f', 1, 1, 3, 'update', 1, 'chat', '', NULL, '2026-07-15 12:00:00', NULL, '{"set":["fine"]}');
INSERT INTO public.journal VALUES (11, '96e57c4f-1eb0-4c41-8a38-e084cd282288', 1, 1, 7, 'import', 2, 'test', 'Import parts.csv', NULL, '2026-07-15 12:00:00', NULL, '{"added":2,"changed":0,"removed":0,"kept":0,"set":["code","price"],"uuid_prefix":"01a2d675-55c8"}');
INSERT INTO public.journal VALUES (12, 'ad712bc0-9bec-4e22-8d21-cbcbcbe7aa54', 1, 1, 7, 'import', 1, 'test', 'Import parts.csv', NULL, '2026-07-15 12:00:00', NULL, '{"added":0,"changed":1,"removed":0,"kept":1,"set":["code","price"],"uuid_prefix":null}');



INSERT INTO public.journal_records VALUES (1, '01a2d675-517a-7000-8000-0065a8593c96', 1, NULL, '{"uuid":"01a2d675-517a-7000-8000-0065a8593c96","name":"Nordlys","email":"post@nordlys.example","region":"North","credit_note":"pays late","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (1, '01a2d675-517a-7000-8000-01641741bd93', 1, NULL, '{"uuid":"01a2d675-517a-7000-8000-01641741bd93","name":"Solana","email":"hola@solana.example","region":"South","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (1, '01a2d675-517a-7000-8000-02d0f889f819', 1, NULL, '{"uuid":"01a2d675-517a-7000-8000-02d0f889f819","name":"Zürich Tools","email":null,"region":"North","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (2, '01a2d675-5197-7000-8000-00ef48882679', 1, NULL, '{"uuid":"01a2d675-5197-7000-8000-00ef48882679","number":1,"status":"open","total":10.00,"cost":4.00,"due":"2026-06-30","placed_at":null,"customer_uuid":"01a2d675-517a-7000-8000-0065a8593c96","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (2, '01a2d675-5197-7000-8000-01a198283699', 1, NULL, '{"uuid":"01a2d675-5197-7000-8000-01a198283699","number":2,"status":"shipped","total":250.50,"cost":90.00,"due":null,"placed_at":null,"customer_uuid":"01a2d675-517a-7000-8000-0065a8593c96","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (2, '01a2d675-5197-7000-8000-02d6521d9885', 1, NULL, '{"uuid":"01a2d675-5197-7000-8000-02d6521d9885","number":3,"status":"open","total":99.99,"cost":70.00,"due":"2026-07-20","placed_at":null,"customer_uuid":"01a2d675-517a-7000-8000-01641741bd93","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (2, '01a2d675-5197-7000-8000-03c2568a55eb', 1, NULL, '{"uuid":"01a2d675-5197-7000-8000-03c2568a55eb","number":4,"status":"open","total":null,"cost":null,"due":null,"placed_at":null,"customer_uuid":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (3, '01a2d675-51aa-7000-8000-003a76495d5c', 1, NULL, '{"uuid":"01a2d675-51aa-7000-8000-003a76495d5c","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (3, '01a2d675-51aa-7000-8000-0167447968f1', 1, NULL, '{"uuid":"01a2d675-51aa-7000-8000-0167447968f1","subject":"Lost badge","status":"open","owner_username":"member@example.com","fine":5.00,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (3, '01a2d675-51aa-7000-8000-026c8eee07d0', 1, NULL, '{"uuid":"01a2d675-51aa-7000-8000-026c8eee07d0","subject":"Door code","status":"open","owner_username":"other@example.com","fine":null,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (4, '01a2d675-51c6-7000-8000-0044884bc55b', 1, NULL, '{"uuid":"01a2d675-51c6-7000-8000-0044884bc55b","name":"Faraway","email":"post@nordlys.example","region":"North","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (5, '01a2d675-5222-7000-8000-00bce87eba9a', 1, NULL, '{"uuid":"01a2d675-5222-7000-8000-00bce87eba9a","name":"Acme","code":7,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}', NULL);
INSERT INTO public.journal_records VALUES (5, '01a2d675-5222-7000-8000-01c75c93fe0d', 1, NULL, '{"uuid":"01a2d675-5222-7000-8000-01c75c93fe0d","name":"Acorn","code":8,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}', NULL);
INSERT INTO public.journal_records VALUES (5, '01a2d675-5222-7000-8000-02c9dc4d9921', 1, NULL, '{"uuid":"01a2d675-5222-7000-8000-02c9dc4d9921","name":"Keyless","code":null,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}', NULL);
INSERT INTO public.journal_records VALUES (6, '01a2d675-522d-7000-8000-00e89fe0b645', 1, NULL, '{"uuid":"01a2d675-522d-7000-8000-00e89fe0b645","name":" Bolt ","line":"one\rtwo","notes":"\n\nfirst\r\nsecond </textarea> \n","count":9223372036854775807,"price":9007199254740993.001,"ratio":1.2345678901234567e-30,"passed":false,"made":"0099-01-02","seen":"2026-11-01T01:30:00.123456-05:00","founded":"1850-01-01T12:00:00Z","grade":null,"tags":["a\nb",""," c"],"sizes":["L","S","L"],"visits":["2026-11-01T01:30:00.500000-05:00"],"extra":{"n":1.10,"s":"\r\n"},"ticket":"T-1","a \"b\"\n&c=%20 名":"odd","maker_code":null,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}', NULL);
INSERT INTO public.journal_records VALUES (7, '01a2d675-524f-7000-8000-009638b3ef3f', 1, NULL, '{"uuid":"01a2d675-524f-7000-8000-009638b3ef3f","status":"unpaid","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (7, '01a2d675-524f-7000-8000-01b13d4bd382', 1, NULL, '{"uuid":"01a2d675-524f-7000-8000-01b13d4bd382","status":"paid","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (8, '01a2d675-51aa-7000-8000-003a76495d5c', 1, '{"uuid":"01a2d675-51aa-7000-8000-003a76495d5c","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL, 1);
INSERT INTO public.journal_records VALUES (9, '01a2d675-51aa-7000-8000-003a76495d5c', 2, NULL, '{"uuid":"01a2d675-51aa-7000-8000-003a76495d5c","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}', NULL);
INSERT INTO public.journal_records VALUES (10, '01a2d675-51aa-7000-8000-0167447968f1', 2, '{"updated_at":"2026-07-15T12:00:00Z","fine":5.00}', '{"updated_at":"2026-07-15T12:00:00Z","fine":9.00}', NULL);
INSERT INTO public.journal_records VALUES (12, '01a2d675-55c8-7000-8000-01926d46fbb0', 2, '{"price":1.50}', '{"price":1.75}', NULL);



INSERT INTO public.known_sources VALUES ('b5fc85e55755f9e0d030a10ab4429b6b2944855f9a0d60077fe832becbc41d72', 'unknown', '2026-10-13 12:00:00');



INSERT INTO public.message_counts VALUES (1, '2026-07', 'e7ee46a5-dbe0-4cfd-b0c5-35d891241925', 2);
INSERT INTO public.message_counts VALUES (1, '2026-07', '5c9d414f-7ae6-47f5-97bb-d15ddffc7b25', 2);
INSERT INTO public.message_counts VALUES (1, '2026-07', 'domain', 4);



INSERT INTO public.messages VALUES (1, 'b58cc08f-178e-4583-b0a6-1d435e2bc30d', 1, 'user', '{"text":"hello","to_stand_in":false,"context":null}', '2026-07-15 12:00:00', 'hello');
INSERT INTO public.messages VALUES (2, 'b58cc08f-178e-4583-b0a6-1d435e2bc30d', 1, 'assistant', '{"text":"Hello from the agent.","markdown":true,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (3, 'talk', 1, 'user', '{"text":"list customers","to_stand_in":false,"context":null}', '2026-07-15 12:00:00', 'list customers');
INSERT INTO public.messages VALUES (4, 'talk', 1, 'assistant', '{"text":"","markdown":true,"calls":[{"name":"search_customer","arguments":{},"problem":"","id":"kxNA4tsys"}],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (5, 'talk', 1, 'tool', '{"call_id":"kxNA4tsys","name":"search_customer","result":{"success":true,"operation":"search","schema":"customer","items":[{"uuid":"01a2d675-517a-7000-8000-0065a8593c96","name":"Nordlys","email":"post@nordlys.example","region":"North","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"},{"uuid":"01a2d675-517a-7000-8000-02d0f889f819","name":"Zürich Tools","email":null,"region":"North","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}],"count":2,"total":2,"reading":"customers","result_id":"kxNA4tsys"}}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (6, 'talk', 1, 'assistant', '{"text":"Two are yours.","markdown":true,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (7, 'work', 1, 'user', '{"text":"export the customers","to_stand_in":false,"context":null}', '2026-07-15 12:00:00', 'export the customers');
INSERT INTO public.messages VALUES (8, 'work', 1, 'assistant', '{"text":"","markdown":true,"calls":[{"name":"export_to_csv","arguments":{"query":{"entity":"customer"}},"problem":"","id":"8Ls50PX3v"}],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (9, 'work', 1, 'tool', '{"call_id":"8Ls50PX3v","name":"export_to_csv","result":{"success":true,"operation":"export","schema":"customer","reading":"customers","query":{"entity":"customer"},"items":[],"count":0,"total":3,"columns":["Name","Email","Region","Credit note"],"notes":[],"file":{"id":"c150c1aa-da1d-4203-a0e0-5e02732346e3","filename":"Customers 2026-07-15.csv","mime_type":"text/csv","size":138,"url":"/ai/v1/files/c150c1aa-da1d-4203-a0e0-5e02732346e3"},"result_id":"8Ls50PX3v"}}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (10, 'work', 1, 'assistant', '{"text":"Made.","markdown":true,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}', '2026-07-15 12:00:00', NULL);
INSERT INTO public.messages VALUES (11, 'work', 2, 'user', '{"text":"make order 1 12.50","to_stand_in":false,"context":null}', '2026-07-15 12:00:00', 'make order 1 12.50');
INSERT INTO public.messages VALUES (12, 'work', 2, 'assistant', '{"text":"","markdown":true,"calls":[{"name":"update_order","arguments":{"filters":{"number":1},"total":"12.50"},"problem":"","id":"f4eN1scAt"}],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}', '2026-07-15 12:00:00', NULL);



INSERT INTO public.metered_messages VALUES ('msg_18cc2544c9b304b16d05', 1, 6, 'b58cc08f-178e-4583-b0a6-1d435e2bc30d', 1, 'Fast', 100, 10, 1, '2026-07-15 12:00:00');



INSERT INTO public.pins VALUES ('8cb10db2-0584-4eed-a1fa-639ebe7249e3', 1, 1, 0, '{"entity":"order","filters":{"status":"open"}}', 'table', NULL, NULL, 'Still open', false, NULL);



INSERT INTO public.policies VALUES (1, 1, 'sales', 'default', '{"role":"sales","namespace":"default","default_access":"none","rules":[{"entity":"customer","can_create":true,"can_update":true,"can_delete":true,"filter_field":"region","filter_match":"$user.region","hidden_fields":["credit_note"]},{"entity":"order","can_create":true,"can_update":true,"filter_field":"customer.region","filter_match":"$user.region","hidden_fields":["cost"]}]}');
INSERT INTO public.policies VALUES (2, 1, 'member', 'default', '{"role":"member","namespace":"default","default_access":"none","rules":[{"entity":"ticket","can_create":true,"can_update":true,"can_delete":true,"filter_field":"owner_username","filter_match":"$user.name","hidden_fields":["staff_note"],"readonly_fields":["fine"]}]}');



INSERT INTO public.projects VALUES (1, 'c180a6c7-2102-4c23-a0cc-856fe46899f7', 'default-project', 1);



INSERT INTO public.provider_accounts VALUES (1, 'https://id.example.com', 'subject-1', 6);



INSERT INTO public.quotas VALUES (1, 'domain', 100);
INSERT INTO public.quotas VALUES (1, 'e7ee46a5-dbe0-4cfd-b0c5-35d891241925', 5);



INSERT INTO public.records_1 VALUES (1, 1, 1, '01a2d675-517a-7000-8000-0065a8593c96', 'Nordlys', NULL, 'post@nordlys.example', NULL, 'North', NULL, 'pays late', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_1 VALUES (2, 1, 1, '01a2d675-517a-7000-8000-01641741bd93', 'Solana', NULL, 'hola@solana.example', NULL, 'South', NULL, NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_1 VALUES (3, 1, 1, '01a2d675-517a-7000-8000-02d0f889f819', 'Zürich Tools', 'zürich tools', NULL, NULL, 'North', NULL, NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_1 VALUES (4, 2, 1, '01a2d675-51c6-7000-8000-0044884bc55b', 'Faraway', NULL, 'post@nordlys.example', NULL, 'North', NULL, NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.records_2 VALUES (1, 1, 1, '01a2d675-5197-7000-8000-00ef48882679', 1, 'open', NULL, 1000, 400, '2026-06-30', NULL, '01a2d675-517a-7000-8000-0065a8593c96', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_2 VALUES (2, 1, 1, '01a2d675-5197-7000-8000-01a198283699', 2, 'shipped', NULL, 25050, 9000, NULL, NULL, '01a2d675-517a-7000-8000-0065a8593c96', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_2 VALUES (3, 1, 1, '01a2d675-5197-7000-8000-02d6521d9885', 3, 'open', NULL, 9999, 7000, '2026-07-20', NULL, '01a2d675-517a-7000-8000-01641741bd93', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_2 VALUES (4, 1, 1, '01a2d675-5197-7000-8000-03c2568a55eb', 4, 'open', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.records_3 VALUES (3, 1, 1, '01a2d675-51aa-7000-8000-026c8eee07d0', 'Door code', NULL, 'open', NULL, 'other@example.com', NULL, NULL, NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_3 VALUES (1, 1, 2, '01a2d675-51aa-7000-8000-003a76495d5c', 'Printer jam', NULL, 'open', NULL, 'member@example.com', NULL, NULL, 'third time', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_3 VALUES (2, 1, 2, '01a2d675-51aa-7000-8000-0167447968f1', 'Lost badge', NULL, 'open', NULL, 'member@example.com', NULL, 900, NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.records_4 VALUES (1, 1, 1, '01a2d675-5222-7000-8000-00bce87eba9a', 'Acme', NULL, 7, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_4 VALUES (2, 1, 1, '01a2d675-5222-7000-8000-01c75c93fe0d', 'Acorn', NULL, 8, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_4 VALUES (3, 1, 1, '01a2d675-5222-7000-8000-02c9dc4d9921', 'Keyless', NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.records_5 VALUES (1, 1, 1, '01a2d675-522d-7000-8000-00e89fe0b645', ' Bolt ', NULL, 'onetwo', NULL, '

first
second </textarea> 
', NULL, 9223372036854775807, 9007199254740993001, 1.2345678901234567e-30, false, '0099-01-02', '2026-11-01 06:30:00.123456', '1850-01-01 12:00:00', NULL, NULL, '["a\nb",""," c"]', 'a
b c', '["L","S","L"]', 'lsl', '["2026-11-01T01:30:00.500000-05:00"]', '2026-11-01 06:30:00.500000+00:00', '{"n":1.10,"s":"\r\n"}', 'T-1', NULL, 'odd', NULL, NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.records_6 VALUES (1, 1, 1, '01a2d675-524f-7000-8000-009638b3ef3f', 'unpaid', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_6 VALUES (2, 1, 1, '01a2d675-524f-7000-8000-01b13d4bd382', 'paid', NULL, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.records_7 VALUES (2, 1, 1, '01a2d675-55c8-7000-8000-02cbf6d78d1a', '008', NULL, 200, '2026-07-15 12:00:00', '2026-07-15 12:00:00');
INSERT INTO public.records_7 VALUES (1, 1, 2, '01a2d675-55c8-7000-8000-01926d46fbb0', '007', NULL, 175, '2026-07-15 12:00:00', '2026-07-15 12:00:00');



INSERT INTO public.retired_ids VALUES ('tenants', 3);
INSERT INTO public.retired_ids VALUES ('users', 7);



INSERT INTO public.schemas VALUES (1, 1, 'default', 'customer', '{"name":"Customer","attributes":[{"name":"name","type":"string","mandatory":true},{"name":"email","type":"string","unique":true},{"name":"region","type":"string"},{"name":"credit_note","type":"text"}]}', '{"table":"records_1","columns":{"uuid":"c1","name":"c2","email":"c3","region":"c4","credit_note":"c5","created_at":"c6","updated_at":"c7"},"last_number":7}');
INSERT INTO public.schemas VALUES (2, 1, 'default', 'order', '{"name":"Order","attributes":[{"name":"number","type":"integer","unique":true},{"name":"status","type":"string","values":["open","shipped","cancelled"],"default":"open"},{"name":"total","type":"decimal"},{"name":"cost","type":"decimal"},{"name":"due","type":"date"},{"name":"placed_at","type":"datetime"}],"references":[{"name":"Customer","back_ref_name":"orders"}]}', '{"table":"records_2","columns":{"uuid":"c1","number":"c2","status":"c3","total":"c4","cost":"c5","due":"c6","placed_at":"c7","customer_uuid":"c8","created_at":"c9","updated_at":"c10"},"last_number":10}');
INSERT INTO public.schemas VALUES (3, 1, 'default', 'ticket', '{"name":"Ticket","attributes":[{"name":"subject","type":"string","mandatory":true},{"name":"status","type":"string","values":["open","closed"],"default":"open"},{"name":"owner_username","type":"string"},{"name":"fine","type":"decimal"},{"name":"staff_note","type":"text"}]}', '{"table":"records_3","columns":{"uuid":"c1","subject":"c2","status":"c3","owner_username":"c4","fine":"c5","staff_note":"c6","created_at":"c7","updated_at":"c8"},"last_number":8}');
INSERT INTO public.schemas VALUES (4, 1, 'default', 'maker', '{"name":"Maker","attributes":[{"name":"name"},{"name":"code","type":"integer"}]}', '{"table":"records_4","columns":{"uuid":"c1","name":"c2","code":"c3","created_at":"c4","updated_at":"c5"},"last_number":5}');
INSERT INTO public.schemas VALUES (5, 1, 'default', 'sample', '{"name":"Sample","attributes":[{"name":"name","mandatory":true,"description":"As on its label."},{"name":"line"},{"name":"notes","type":"text"},{"name":"count","type":"integer","default":1},{"name":"price","type":"decimal","scale":3},{"name":"ratio","type":"float"},{"name":"passed","type":"boolean"},{"name":"made","type":"date","default":"today"},{"name":"seen","type":"datetime"},{"name":"founded","type":"datetime"},{"name":"grade","values":["A","B"]},{"name":"tags","list":true},{"name":"sizes","list":true,"values":["S","M","L"]},{"name":"visits","type":"datetime","list":true},{"name":"extra","type":"json"},{"name":"ticket"},{"name":"a \"b\"\n&c=%20 名"},{"name":"maker_code","type":"integer"}],"references":[{"name":"Maker","field":"maker_code","to":"code"}]}', '{"table":"records_5","columns":{"uuid":"c1","name":"c2","line":"c3","notes":"c4","count":"c5","price":"c6","ratio":"c7","passed":"c8","made":"c9","seen":"c10","founded":"c11","grade":"c12","tags":"c13","sizes":"c14","visits":"c15","extra":"c16","ticket":"c17","a \"b\"\n&c=%20 名":"c18","maker_code":"c19","created_at":"c20","updated_at":"c21"},"last_number":21}');
INSERT INTO public.schemas VALUES (6, 1, 'default', 'invoice', '{"name":"Invoice","aliases":["bill"],"attributes":[{"name":"status","type":"string","values":["unpaid","paid"],"value_aliases":{"unpaid":["owing"]}}]}', '{"table":"records_6","columns":{"uuid":"c1","status":"c2","created_at":"c3","updated_at":"c4"},"last_number":4}');
INSERT INTO public.schemas VALUES (7, 1, 'default', 'part', '{"name":"part","namespace":"default","label":"Part","attributes":[{"name":"code","type":"string","label":"Code"},{"name":"price","type":"decimal","scale":2,"label":"Price"}],"references":[]}', '{"table":"records_7","columns":{"uuid":"c1","code":"c2","price":"c3","created_at":"c4","updated_at":"c5"},"last_number":5}');



INSERT INTO public.sign_ins VALUES ('aae4d834-a4bd-40b5-890b-c428744b7076', 1, 1, 'd3db35dd-d1b4-48d0-9c24-b6aa42df9e06', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('e407d4bf-ec54-4373-a3e2-88d5308b428f', 2, 2, 'b814eea9-47e9-4742-a842-b95bc5bde5c1', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('c4e79b23-4ab0-495b-891f-01680cced656', 3, 1, '9f1db3b3-f622-4ffa-8ff5-653190c6d2e6', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('2c9db67a-ac5a-48e5-8d3d-92caa5940299', 4, 1, 'b1aa7795-c0eb-49da-b3dd-f69fd1cfaa1e', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('b5f774c0-2908-486a-bb22-c20990e2e502', 5, 1, 'd8f03217-8304-4fe4-9361-f5eae6f08aba', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('a4a7da0c-5167-4e28-93a4-98accae75636', 6, 1, '31cba1be-9444-4683-8a5b-c8bfcb820056', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('6bd0e727-8a4a-4eb5-a150-f5dbe3b49fd0', 6, 1, '7373aa97-72be-4599-895a-3785c2cc1806', '2026-08-14 12:00:00', NULL, NULL, NULL);
INSERT INTO public.sign_ins VALUES ('3eb2e9c8-b6e3-43cb-a351-3bb64865a574', 8, 1, 'b87fc2f9-5f7d-43f5-8feb-9b053da6e9ef', '2026-07-15 21:00:00', '2026-07-15 20:00:00', NULL, NULL);
INSERT INTO public.sign_ins VALUES ('ff4d3525-15de-41af-9af1-7f216d8fcdde', 6, 1, 'cee527fe-90c8-4f7c-a4c3-402b86c45acf', '2026-07-29 12:00:00', NULL, NULL, NULL);



INSERT INTO public.spent_vouchers VALUES (1, '4b78ebeb650ebf466595b689d68585d507cb0d870c0758bce0c44bcd668262b1', '2026-07-15 12:00:00');



INSERT INTO public.tenants VALUES (1, '1c96f172-a074-4463-a17c-0d1801b0edd3', 'default-tenant', 1);
INSERT INTO public.tenants VALUES (2, '908a253b-4e3c-4129-b729-b1a569c8b354', 'elsewhere', 1);



INSERT INTO public.upload_parts VALUES ('dadfdb1c-a41a-4753-a573-d94302c626de', 0, 0, '\x6e0a310a');



INSERT INTO public.uploads VALUES ('dadfdb1c-a41a-4753-a573-d94302c626de', 1, 1, 'previewing', '74a7d065-35cc-461c-9c9d-7b6fac70fffb', '{"names":["waiting.csv"],"options":{},"is_whole":true}', '2026-07-15 12:00:00');



INSERT INTO public.users VALUES (1, '5c9d414f-7ae6-47f5-97bb-d15ddffc7b25', 1, 1, 'admin@example.com', 'admin', 'domain_admin', NULL, 'UTC', '{}', false, '2027-01-02 12:52:22.501281', true);
INSERT INTO public.users VALUES (2, '9fca3e15-dfcf-4ca8-b2df-48204be8bce7', 1, 2, 'outsider@example.com', 'outsider', 'domain_admin', NULL, 'UTC', '{}', false, '2027-01-02 12:52:22.587665', true);
INSERT INTO public.users VALUES (3, '258f5da2-89d4-4df7-96f0-3012899325c3', 1, 1, 'sales@example.com', 'sales', 'sales', NULL, 'UTC', '{"region":"North"}', false, '2027-01-02 12:52:22.611562', true);
INSERT INTO public.users VALUES (4, '42045655-01ae-4f31-a4f4-9d6ebb61b222', 1, 1, 'member@example.com', 'member', 'member', NULL, 'UTC', '{}', false, '2027-01-02 12:52:22.623918', true);
INSERT INTO public.users VALUES (5, '1efd343a-510b-4e7c-be52-21c37147f4df', 1, 1, 'ny@example.com', 'ny', 'domain_admin', NULL, 'America/New_York', '{}', false, '2027-01-02 12:52:22.675452', false);
INSERT INTO public.users VALUES (6, 'e7ee46a5-dbe0-4cfd-b0c5-35d891241925', 1, 1, 'ada@example.com', 'Ada Łęcka', 'sales', 'scrypt:32768:8:1$OiIerDxqvkbwSJaY$f04b8f816881a230638a1b214ed83388a57c8bee4fda681242f8524c3d3aaf79215c50f2cd1a475a41d067e005007813c68a8ac804b5ae948e605d4506519903', 'UTC', '{"region":"North"}', false, '2027-01-02 12:52:22.953596', true);
INSERT INTO public.users VALUES (8, 'b52d7fe6-93ef-4aa2-8951-f01c522f9939', 1, 1, 'guest@example.com', 'guest', 'sales', NULL, 'UTC', '{"region":"North"}', false, '2027-01-02 12:52:23.519576', true);



SELECT pg_catalog.setval('public.agents_id_seq', 1, true);



SELECT pg_catalog.setval('public.domains_id_seq', 1, true);



SELECT pg_catalog.setval('public.failed_attempts_id_seq', 1, true);



SELECT pg_catalog.setval('public.import_choices_id_seq', 1, true);



SELECT pg_catalog.setval('public.journal_id_seq', 12, true);



SELECT pg_catalog.setval('public.messages_id_seq', 12, true);



SELECT pg_catalog.setval('public.policies_id_seq', 2, true);



SELECT pg_catalog.setval('public.projects_id_seq', 1, true);



SELECT pg_catalog.setval('public.records_1_id_seq', 4, true);



SELECT pg_catalog.setval('public.records_2_id_seq', 4, true);



SELECT pg_catalog.setval('public.records_3_id_seq', 3, true);



SELECT pg_catalog.setval('public.records_4_id_seq', 3, true);



SELECT pg_catalog.setval('public.records_5_id_seq', 1, true);



SELECT pg_catalog.setval('public.records_6_id_seq', 2, true);



SELECT pg_catalog.setval('public.records_7_id_seq', 2, true);



SELECT pg_catalog.setval('public.schemas_id_seq', 7, true);



SELECT pg_catalog.setval('public.tenants_id_seq', 3, true);



SELECT pg_catalog.setval('public.users_id_seq', 8, true);



ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);



ALTER TABLE ONLY public.agents
    ADD CONSTRAINT pk_agents PRIMARY KEY (id);



ALTER TABLE ONLY public.allowed_origins
    ADD CONSTRAINT pk_allowed_origins PRIMARY KEY (origin, domain_id);



ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT pk_conversations PRIMARY KEY (id);



ALTER TABLE ONLY public.domains
    ADD CONSTRAINT pk_domains PRIMARY KEY (id);



ALTER TABLE ONLY public.embed_secrets
    ADD CONSTRAINT pk_embed_secrets PRIMARY KEY (domain_id);



ALTER TABLE ONLY public.export_parts
    ADD CONSTRAINT pk_export_parts PRIMARY KEY (export_id, "position");



ALTER TABLE ONLY public.exports
    ADD CONSTRAINT pk_exports PRIMARY KEY (id);



ALTER TABLE ONLY public.failed_attempts
    ADD CONSTRAINT pk_failed_attempts PRIMARY KEY (id);



ALTER TABLE ONLY public.gates
    ADD CONSTRAINT pk_gates PRIMARY KEY (id);



ALTER TABLE ONLY public.host_users
    ADD CONSTRAINT pk_host_users PRIMARY KEY (user_id);



ALTER TABLE ONLY public.import_choices
    ADD CONSTRAINT pk_import_choices PRIMARY KEY (id);



ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT pk_invitations PRIMARY KEY (user_id);



ALTER TABLE ONLY public.journal
    ADD CONSTRAINT pk_journal PRIMARY KEY (id);



ALTER TABLE ONLY public.journal_records
    ADD CONSTRAINT pk_journal_records PRIMARY KEY (entry_id, record_uuid);



ALTER TABLE ONLY public.known_sources
    ADD CONSTRAINT pk_known_sources PRIMARY KEY (account, source);



ALTER TABLE ONLY public.message_counts
    ADD CONSTRAINT pk_message_counts PRIMARY KEY (domain_id, month, subject);



ALTER TABLE ONLY public.messages
    ADD CONSTRAINT pk_messages PRIMARY KEY (id);



ALTER TABLE ONLY public.metered_messages
    ADD CONSTRAINT pk_metered_messages PRIMARY KEY (id);



ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pk_pins PRIMARY KEY (id);



ALTER TABLE ONLY public.policies
    ADD CONSTRAINT pk_policies PRIMARY KEY (id);



ALTER TABLE ONLY public.projects
    ADD CONSTRAINT pk_projects PRIMARY KEY (id);



ALTER TABLE ONLY public.provider_accounts
    ADD CONSTRAINT pk_provider_accounts PRIMARY KEY (domain_id, issuer, subject);



ALTER TABLE ONLY public.quotas
    ADD CONSTRAINT pk_quotas PRIMARY KEY (domain_id, subject);



ALTER TABLE ONLY public.retired_ids
    ADD CONSTRAINT pk_retired_ids PRIMARY KEY (table_name);



ALTER TABLE ONLY public.schemas
    ADD CONSTRAINT pk_schemas PRIMARY KEY (id);



ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT pk_sign_ins PRIMARY KEY (id);



ALTER TABLE ONLY public.spent_vouchers
    ADD CONSTRAINT pk_spent_vouchers PRIMARY KEY (domain_id, jti);



ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT pk_tenants PRIMARY KEY (id);



ALTER TABLE ONLY public.upload_parts
    ADD CONSTRAINT pk_upload_parts PRIMARY KEY (upload_id, file, "position");



ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT pk_uploads PRIMARY KEY (id);



ALTER TABLE ONLY public.users
    ADD CONSTRAINT pk_users PRIMARY KEY (id);



ALTER TABLE ONLY public.records_1
    ADD CONSTRAINT records_1_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.records_2
    ADD CONSTRAINT records_2_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.records_3
    ADD CONSTRAINT records_3_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.records_4
    ADD CONSTRAINT records_4_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.records_5
    ADD CONSTRAINT records_5_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.records_6
    ADD CONSTRAINT records_6_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.records_7
    ADD CONSTRAINT records_7_pkey PRIMARY KEY (id);



ALTER TABLE ONLY public.agents
    ADD CONSTRAINT uq_agents_public_id UNIQUE (public_id);



ALTER TABLE ONLY public.domains
    ADD CONSTRAINT uq_domains_name UNIQUE (name);



ALTER TABLE ONLY public.domains
    ADD CONSTRAINT uq_domains_uuid UNIQUE (uuid);



ALTER TABLE ONLY public.host_users
    ADD CONSTRAINT uq_host_users_domain_id_subject UNIQUE (domain_id, subject);



ALTER TABLE ONLY public.import_choices
    ADD CONSTRAINT uq_import_choices_domain_id_title UNIQUE (domain_id, title);



ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT uq_invitations_digest UNIQUE (digest);



ALTER TABLE ONLY public.journal
    ADD CONSTRAINT uq_journal_uuid UNIQUE (uuid);



ALTER TABLE ONLY public.policies
    ADD CONSTRAINT uq_policies_domain_id_role_namespace UNIQUE (domain_id, role, namespace);



ALTER TABLE ONLY public.projects
    ADD CONSTRAINT uq_projects_domain_id_name UNIQUE (domain_id, name);



ALTER TABLE ONLY public.projects
    ADD CONSTRAINT uq_projects_uuid UNIQUE (uuid);



ALTER TABLE ONLY public.provider_accounts
    ADD CONSTRAINT uq_provider_accounts_user_id_issuer UNIQUE (user_id, issuer);



ALTER TABLE ONLY public.schemas
    ADD CONSTRAINT uq_schemas_domain_id_namespace_type UNIQUE (domain_id, namespace, type);



ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT uq_tenants_project_id_name UNIQUE (project_id, name);



ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT uq_tenants_uuid UNIQUE (uuid);



ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_email_domain_id UNIQUE (email, domain_id);



ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_uuid UNIQUE (uuid);



CREATE INDEX ix_agents_domain_id_id ON public.agents USING btree (domain_id, id);



CREATE INDEX ix_conversations_agent_id_user_id_tenant_id_updated_at_id ON public.conversations USING btree (agent_id, user_id, tenant_id, updated_at, id);



CREATE INDEX ix_conversations_is_kept_updated_at ON public.conversations USING btree (is_kept, updated_at);



CREATE INDEX ix_conversations_user_id_tenant_id_updated_at ON public.conversations USING btree (user_id, tenant_id, updated_at);



CREATE INDEX ix_exports_conversation_id ON public.exports USING btree (conversation_id);



CREATE INDEX ix_exports_created_at ON public.exports USING btree (created_at);



CREATE INDEX ix_failed_attempts_account ON public.failed_attempts USING btree (account);



CREATE INDEX ix_failed_attempts_failed_at ON public.failed_attempts USING btree (failed_at);



CREATE INDEX ix_gates_conversation_id ON public.gates USING btree (conversation_id);



CREATE INDEX ix_journal_conversation_id ON public.journal USING btree (conversation_id);



CREATE INDEX ix_journal_records_record_uuid ON public.journal_records USING btree (record_uuid);



CREATE INDEX ix_journal_schema_id_tenant_id_operation ON public.journal USING btree (schema_id, tenant_id, operation);



CREATE INDEX ix_journal_tenant_id_id ON public.journal USING btree (tenant_id, id);



CREATE UNIQUE INDEX ix_journal_undoes ON public.journal USING btree (undoes);



CREATE INDEX ix_known_sources_expires_at ON public.known_sources USING btree (expires_at);



CREATE INDEX ix_messages_conversation_id_turn ON public.messages USING btree (conversation_id, turn);



CREATE INDEX ix_metered_messages_agent_id_created_at ON public.metered_messages USING btree (agent_id, created_at);



CREATE INDEX ix_metered_messages_conversation_id_turn ON public.metered_messages USING btree (conversation_id, turn);



CREATE INDEX ix_pins_user_id_tenant_id ON public.pins USING btree (user_id, tenant_id);



CREATE INDEX ix_sign_ins_expires_at ON public.sign_ins USING btree (expires_at);



CREATE INDEX ix_sign_ins_user_id ON public.sign_ins USING btree (user_id);



CREATE INDEX ix_spent_vouchers_spent_at ON public.spent_vouchers USING btree (spent_at);



CREATE UNIQUE INDEX records_1_c3_unique ON public.records_1 USING btree (COALESCE(c3_folded, lower(c3)), tenant_id);



CREATE INDEX records_1_tenant ON public.records_1 USING btree (tenant_id);



CREATE UNIQUE INDEX records_1_uuid ON public.records_1 USING btree (c1);



CREATE UNIQUE INDEX records_2_c2_unique ON public.records_2 USING btree (c2, tenant_id);



CREATE INDEX records_2_c8_lookup ON public.records_2 USING btree (COALESCE(c8_folded, lower(c8)), tenant_id);



CREATE INDEX records_2_tenant ON public.records_2 USING btree (tenant_id);



CREATE UNIQUE INDEX records_2_uuid ON public.records_2 USING btree (c1);



CREATE INDEX records_3_tenant ON public.records_3 USING btree (tenant_id);



CREATE UNIQUE INDEX records_3_uuid ON public.records_3 USING btree (c1);



CREATE UNIQUE INDEX records_4_c3_unique ON public.records_4 USING btree (c3, tenant_id);



CREATE INDEX records_4_tenant ON public.records_4 USING btree (tenant_id);



CREATE UNIQUE INDEX records_4_uuid ON public.records_4 USING btree (c1);



CREATE INDEX records_5_c19_lookup ON public.records_5 USING btree (c19, tenant_id);



CREATE INDEX records_5_tenant ON public.records_5 USING btree (tenant_id);



CREATE UNIQUE INDEX records_5_uuid ON public.records_5 USING btree (c1);



CREATE INDEX records_6_tenant ON public.records_6 USING btree (tenant_id);



CREATE UNIQUE INDEX records_6_uuid ON public.records_6 USING btree (c1);



CREATE INDEX records_7_tenant ON public.records_7 USING btree (tenant_id);



CREATE UNIQUE INDEX records_7_uuid ON public.records_7 USING btree (c1);



ALTER TABLE ONLY public.agents
    ADD CONSTRAINT fk_agents_creator_id FOREIGN KEY (creator_id) REFERENCES public.users(id);



ALTER TABLE ONLY public.agents
    ADD CONSTRAINT fk_agents_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.allowed_origins
    ADD CONSTRAINT fk_allowed_origins_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT fk_conversations_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);



ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT fk_conversations_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);



ALTER TABLE ONLY public.embed_secrets
    ADD CONSTRAINT fk_embed_secrets_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.export_parts
    ADD CONSTRAINT fk_export_parts_export_id FOREIGN KEY (export_id) REFERENCES public.exports(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.exports
    ADD CONSTRAINT fk_exports_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.gates
    ADD CONSTRAINT fk_gates_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.host_users
    ADD CONSTRAINT fk_host_users_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.host_users
    ADD CONSTRAINT fk_host_users_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.import_choices
    ADD CONSTRAINT fk_import_choices_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT fk_invitations_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.journal_records
    ADD CONSTRAINT fk_journal_records_entry_id FOREIGN KEY (entry_id) REFERENCES public.journal(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.journal
    ADD CONSTRAINT fk_journal_schema_id FOREIGN KEY (schema_id) REFERENCES public.schemas(id);



ALTER TABLE ONLY public.journal
    ADD CONSTRAINT fk_journal_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);



ALTER TABLE ONLY public.journal
    ADD CONSTRAINT fk_journal_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);



ALTER TABLE ONLY public.message_counts
    ADD CONSTRAINT fk_message_counts_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_conversation_id FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.metered_messages
    ADD CONSTRAINT fk_metered_messages_agent_id FOREIGN KEY (agent_id) REFERENCES public.agents(id);



ALTER TABLE ONLY public.metered_messages
    ADD CONSTRAINT fk_metered_messages_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);



ALTER TABLE ONLY public.pins
    ADD CONSTRAINT fk_pins_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.pins
    ADD CONSTRAINT fk_pins_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.policies
    ADD CONSTRAINT fk_policies_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.projects
    ADD CONSTRAINT fk_projects_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.provider_accounts
    ADD CONSTRAINT fk_provider_accounts_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.provider_accounts
    ADD CONSTRAINT fk_provider_accounts_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.quotas
    ADD CONSTRAINT fk_quotas_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.schemas
    ADD CONSTRAINT fk_schemas_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT fk_sign_ins_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT fk_sign_ins_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.spent_vouchers
    ADD CONSTRAINT fk_spent_vouchers_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT fk_tenants_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id);



ALTER TABLE ONLY public.upload_parts
    ADD CONSTRAINT fk_upload_parts_upload_id FOREIGN KEY (upload_id) REFERENCES public.uploads(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT fk_uploads_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT fk_uploads_user_id FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;



ALTER TABLE ONLY public.users
    ADD CONSTRAINT fk_users_domain_id FOREIGN KEY (domain_id) REFERENCES public.domains(id);



ALTER TABLE ONLY public.users
    ADD CONSTRAINT fk_users_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);





