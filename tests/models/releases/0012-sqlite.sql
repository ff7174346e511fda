BEGIN TRANSACTION;
CREATE TABLE agents (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	domain_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	settings JSON NOT NULL, 
	meanings JSON NOT NULL, 
	category TEXT NOT NULL, 
	search_text TEXT NOT NULL, 
	creator_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_agents PRIMARY KEY (id), 
	CONSTRAINT fk_agents_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT fk_agents_creator_id FOREIGN KEY(creator_id) REFERENCES users (id), 
	CONSTRAINT uq_agents_public_id UNIQUE (public_id)
);
INSERT INTO "agents" VALUES(1,'agent_7c2108e6588a6d5c38f0',1,'active','{"name":"Order desk","system_prompt":"Be brief.","data_scope":{"tables":["order"],"fields":{},"read_only":true},"description":"","category":"","model":"Fast","status":"active","welcome_message":"","suggested_prompts":[],"output_preferences":{"default_format":"table","chart_enabled":true}}','{"order":{"entity":"order","fields":{}}}','','order desk
',1,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0012');
CREATE TABLE allowed_origins (
	origin TEXT NOT NULL, 
	domain_id INTEGER NOT NULL, 
	CONSTRAINT pk_allowed_origins PRIMARY KEY (origin, domain_id), 
	CONSTRAINT fk_allowed_origins_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id)
);
INSERT INTO "allowed_origins" VALUES('https://app.example.com',1);
CREATE TABLE conversations (
	id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	title TEXT NOT NULL, 
	turn_count INTEGER NOT NULL, 
	lease TEXT, 
	lease_expires_at DATETIME, 
	stop_requested BOOLEAN NOT NULL, 
	reach JSON NOT NULL, 
	withheld_through INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, is_kept BOOLEAN DEFAULT 1 NOT NULL, closed_at_turn INTEGER, client_metadata JSON, agent_id INTEGER, folded_title TEXT, 
	CONSTRAINT pk_conversations PRIMARY KEY (id), 
	CONSTRAINT fk_conversations_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_conversations_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "conversations" VALUES('518cfd4e-f859-47c6-8bc9-079cb0f90b9e',6,1,'api','hello',1,NULL,NULL,0,'{"order":{"hidden":["cost"],"path":"customer.region","values":["north"]}}',0,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000',1,NULL,NULL,1,NULL);
INSERT INTO "conversations" VALUES('talk',6,1,'chat','list customers',1,NULL,NULL,0,'{"customer":{"hidden":["credit_note"],"path":"region","values":["north"]},"order":{"hidden":["cost"],"path":"customer.region","values":["north"]}}',0,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000',1,NULL,NULL,NULL,NULL);
INSERT INTO "conversations" VALUES('work',1,1,'api','export the customers',2,NULL,NULL,0,'{"customer":{"hidden":[]},"order":{"hidden":[]},"ticket":{"hidden":[]},"maker":{"hidden":[]},"sample":{"hidden":[]},"invoice":{"hidden":[]},"part":{"hidden":[]}}',0,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000',0,NULL,NULL,NULL,NULL);
CREATE TABLE domains (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	name TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	CONSTRAINT pk_domains PRIMARY KEY (id), 
	CONSTRAINT uq_domains_name UNIQUE (name), 
	CONSTRAINT uq_domains_uuid UNIQUE (uuid)
);
INSERT INTO "domains" VALUES(1,'31a239fa-c1f4-4bb4-8bb8-eb1d23462b97','default','0334dc6d-4716-4ae8-ba7e-c35304c93f5a');
CREATE TABLE embed_secrets (
	domain_id INTEGER NOT NULL, 
	salt TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_embed_secrets PRIMARY KEY (domain_id), 
	CONSTRAINT fk_embed_secrets_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id)
);
INSERT INTO "embed_secrets" VALUES(1,'2eb596240b640f8a4ede9567c86e9936','2026-07-15 12:00:00.000000');
CREATE TABLE export_parts (
	export_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_export_parts PRIMARY KEY (export_id, position), 
	CONSTRAINT fk_export_parts_export_id FOREIGN KEY(export_id) REFERENCES exports (id) ON DELETE CASCADE
);
INSERT INTO "export_parts" VALUES('6e18c373-e0c2-42bb-acfe-35d9441dc158',0,X'EFBBBF4E616D652C456D61696C2C526567696F6E2C437265646974206E6F74650D0A4E6F72646C79732C706F7374406E6F72646C79732E6578616D706C652C4E6F7274682C70617973206C6174650D0A536F6C616E612C686F6C6140736F6C616E612E6578616D706C652C536F7574682C0D0A5AC3BC7269636820546F6F6C732C2C4E6F7274682C0D0A');
CREATE TABLE exports (
	id TEXT NOT NULL, 
	conversation_id TEXT NOT NULL, 
	filename TEXT NOT NULL, 
	mime_type TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	reach JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_exports PRIMARY KEY (id), 
	CONSTRAINT fk_exports_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "exports" VALUES('6e18c373-e0c2-42bb-acfe-35d9441dc158','work','Customers 2026-07-15.csv','text/csv',138,'{"customer":{"hidden":[]},"order":{"hidden":[]},"ticket":{"hidden":[]},"maker":{"hidden":[]},"sample":{"hidden":[]},"invoice":{"hidden":[]},"part":{"hidden":[]}}','2026-07-15 12:00:00.000000');
CREATE TABLE failed_attempts (
	id INTEGER NOT NULL, 
	account TEXT NOT NULL, 
	source TEXT NOT NULL, 
	failed_at DATETIME NOT NULL, 
	CONSTRAINT pk_failed_attempts PRIMARY KEY (id)
);
INSERT INTO "failed_attempts" VALUES(1,'b5fc85e55755f9e0d030a10ab4429b6b2944855f9a0d60077fe832becbc41d72','unknown','2026-07-15 12:00:00.000000');
CREATE TABLE gates (
	id TEXT NOT NULL, 
	conversation_id TEXT NOT NULL, 
	message_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	call JSON NOT NULL, 
	change JSON NOT NULL, 
	prompt TEXT NOT NULL, 
	turn_state JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_gates PRIMARY KEY (id), 
	CONSTRAINT fk_gates_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "gates" VALUES('gate_2f2a016c61fd637d27e48894','work',12,'waiting','{"name":"update_order","arguments":{"filters":{"number":1},"total":"12.50"},"problem":"","id":"DXt7YsKyb"}','{"entity":"order","operation":"update","records":[{"uuid":"01a2d675-42cc-7000-8000-0097241fce6a","title":"1","version":1,"before":{"total":10.00},"after":{"total":12.50}}],"ignored_fields":[],"where":"number is 1","tested":["number"],"unchanged":0,"undoes":"","is_redo":false,"adjustments":{}}','Update order "1" where number is 1: total 10.00 → 12.50?','{"provider":"openai","max_iterations":5,"gated":true,"number":2,"iterations":1,"request":"make order 1 12.50","meter":"","tier":"Fast"}','2026-07-15 12:00:00.000000','2026-07-15 12:05:00.000000');
CREATE TABLE host_users (
	user_id INTEGER NOT NULL, 
	domain_id INTEGER NOT NULL, 
	subject TEXT NOT NULL, 
	CONSTRAINT pk_host_users PRIMARY KEY (user_id), 
	CONSTRAINT fk_host_users_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_host_users_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_host_users_domain_id_subject UNIQUE (domain_id, subject)
);
INSERT INTO "host_users" VALUES(8,1,'7');
CREATE TABLE import_choices (
	id INTEGER NOT NULL, 
	domain_id INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	document JSON NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_import_choices PRIMARY KEY (id), 
	CONSTRAINT fk_import_choices_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_import_choices_domain_id_title UNIQUE (domain_id, title)
);
INSERT INTO "import_choices" VALUES(1,1,'parts','{"columns":["code","price"],"choice":{"entity":"part"}}','2026-07-15 12:00:00.000000');
CREATE TABLE invitations (
	user_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_invitations PRIMARY KEY (user_id), 
	CONSTRAINT fk_invitations_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_invitations_digest UNIQUE (digest)
);
INSERT INTO "invitations" VALUES(4,'8941ea8af3fdeb0c1046ecd1ccb6f2ba542b89c7c3005ba00f5059a2e70884db','2026-07-22 12:00:00.000000');
CREATE TABLE journal (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	schema_id INTEGER NOT NULL, 
	operation TEXT NOT NULL, 
	record_count INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	request TEXT NOT NULL, 
	conversation_id TEXT, 
	created_at DATETIME NOT NULL, undoes TEXT, details JSON, 
	CONSTRAINT pk_journal PRIMARY KEY (id), 
	CONSTRAINT fk_journal_schema_id FOREIGN KEY(schema_id) REFERENCES schemas (id), 
	CONSTRAINT fk_journal_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT fk_journal_user_id FOREIGN KEY(user_id) REFERENCES users (id), 
	CONSTRAINT uq_journal_uuid UNIQUE (uuid)
);
INSERT INTO "journal" VALUES(1,'913aad66-9254-4c69-b589-40744e3a8556',1,1,1,'create',3,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(2,'7f8d09f1-798f-40d2-8871-71707c4e3479',1,1,2,'create',4,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(3,'a9dd6f7b-7c3a-42d5-862f-565cca7fd560',1,1,3,'create',3,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(4,'7add7d56-b154-41cb-a618-400dfc896a92',2,2,1,'create',1,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(5,'280b8b4a-3324-4373-8f87-afb672534e13',1,5,4,'create',3,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(6,'d1f7e0e8-bb74-47a5-a430-0bf2b1bacee7',1,5,5,'create',1,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(7,'8b433750-49e8-46ca-81cb-c2ca3bf0820f',1,1,6,'create',2,'test','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(8,'e108186c-6b26-46d8-b6d1-c25e0314b228',1,1,3,'delete',1,'api','',NULL,'2026-07-15 12:00:00.000000',NULL,NULL);
INSERT INTO "journal" VALUES(9,'1e489416-bb7e-46e7-8f13-bc2ae5732a83',1,1,3,'create',1,'form','',NULL,'2026-07-15 12:00:00.000000','e108186c-6b26-46d8-b6d1-c25e0314b228',NULL);
INSERT INTO "journal" VALUES(10,'0fa035c0-c33b-4dbc-9309-0a5eacdc018c',1,1,3,'update',1,'chat','',NULL,'2026-07-15 12:00:00.000000',NULL,'{"set":["fine"]}');
INSERT INTO "journal" VALUES(11,'c6fac3fe-6150-4c2e-ad53-4d314d800d87',1,1,7,'import',2,'test','Import parts.csv',NULL,'2026-07-15 12:00:00.000000',NULL,'{"added":2,"changed":0,"removed":0,"kept":0,"set":["code","price"],"uuid_prefix":"01a2d675-47dd"}');
INSERT INTO "journal" VALUES(12,'7bbbd81b-f6dc-42db-8f30-bf39f2423925',1,1,7,'import',1,'test','Import parts.csv',NULL,'2026-07-15 12:00:00.000000',NULL,'{"added":0,"changed":1,"removed":0,"kept":1,"set":["code","price"],"uuid_prefix":null}');
CREATE TABLE journal_records (
	entry_id INTEGER NOT NULL, 
	record_uuid TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	"before" JSON, 
	"after" JSON, position INTEGER, 
	CONSTRAINT pk_journal_records PRIMARY KEY (entry_id, record_uuid), 
	CONSTRAINT fk_journal_records_entry_id FOREIGN KEY(entry_id) REFERENCES journal (id) ON DELETE CASCADE
);
INSERT INTO "journal_records" VALUES(1,'01a2d675-42b9-7000-8000-002be6e2615c',1,NULL,'{"uuid":"01a2d675-42b9-7000-8000-002be6e2615c","name":"Nordlys","email":"post@nordlys.example","region":"North","credit_note":"pays late","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(1,'01a2d675-42b9-7000-8000-012f20150899',1,NULL,'{"uuid":"01a2d675-42b9-7000-8000-012f20150899","name":"Solana","email":"hola@solana.example","region":"South","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(1,'01a2d675-42b9-7000-8000-029cfc59e746',1,NULL,'{"uuid":"01a2d675-42b9-7000-8000-029cfc59e746","name":"Zürich Tools","email":null,"region":"North","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(2,'01a2d675-42cc-7000-8000-0097241fce6a',1,NULL,'{"uuid":"01a2d675-42cc-7000-8000-0097241fce6a","number":1,"status":"open","total":10.00,"cost":4.00,"due":"2026-06-30","placed_at":null,"customer_uuid":"01a2d675-42b9-7000-8000-002be6e2615c","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(2,'01a2d675-42cc-7000-8000-01c269643ed8',1,NULL,'{"uuid":"01a2d675-42cc-7000-8000-01c269643ed8","number":2,"status":"shipped","total":250.50,"cost":90.00,"due":null,"placed_at":null,"customer_uuid":"01a2d675-42b9-7000-8000-002be6e2615c","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(2,'01a2d675-42cc-7000-8000-02ad96ba8143',1,NULL,'{"uuid":"01a2d675-42cc-7000-8000-02ad96ba8143","number":3,"status":"open","total":99.99,"cost":70.00,"due":"2026-07-20","placed_at":null,"customer_uuid":"01a2d675-42b9-7000-8000-012f20150899","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(2,'01a2d675-42cc-7000-8000-0387cb4f242f',1,NULL,'{"uuid":"01a2d675-42cc-7000-8000-0387cb4f242f","number":4,"status":"open","total":null,"cost":null,"due":null,"placed_at":null,"customer_uuid":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(3,'01a2d675-42d7-7000-8000-0014849e99ee',1,NULL,'{"uuid":"01a2d675-42d7-7000-8000-0014849e99ee","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(3,'01a2d675-42d7-7000-8000-01781d4a55c0',1,NULL,'{"uuid":"01a2d675-42d7-7000-8000-01781d4a55c0","subject":"Lost badge","status":"open","owner_username":"member@example.com","fine":5.00,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(3,'01a2d675-42d7-7000-8000-02f1ef82ee66',1,NULL,'{"uuid":"01a2d675-42d7-7000-8000-02f1ef82ee66","subject":"Door code","status":"open","owner_username":"other@example.com","fine":null,"staff_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(4,'01a2d675-42e5-7000-8000-005ba5945727',1,NULL,'{"uuid":"01a2d675-42e5-7000-8000-005ba5945727","name":"Faraway","email":"post@nordlys.example","region":"North","credit_note":null,"created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(5,'01a2d675-4323-7000-8000-007f6edf00df',1,NULL,'{"uuid":"01a2d675-4323-7000-8000-007f6edf00df","name":"Acme","code":7,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}',NULL);
INSERT INTO "journal_records" VALUES(5,'01a2d675-4323-7000-8000-013a7f70581b',1,NULL,'{"uuid":"01a2d675-4323-7000-8000-013a7f70581b","name":"Acorn","code":8,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}',NULL);
INSERT INTO "journal_records" VALUES(5,'01a2d675-4323-7000-8000-0213de498a09',1,NULL,'{"uuid":"01a2d675-4323-7000-8000-0213de498a09","name":"Keyless","code":null,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}',NULL);
INSERT INTO "journal_records" VALUES(6,'01a2d675-432d-7000-8000-00053500026e',1,NULL,'{"uuid":"01a2d675-432d-7000-8000-00053500026e","name":" Bolt ","line":"one\rtwo","notes":"\n\nfirst\r\nsecond </textarea> \n","count":9223372036854775807,"price":9007199254740993.001,"ratio":1.2345678901234567e-30,"passed":false,"made":"0099-01-02","seen":"2026-11-01T01:30:00.123456-05:00","founded":"1850-01-01T12:00:00Z","grade":null,"tags":["a\nb",""," c"],"sizes":["L","S","L"],"visits":["2026-11-01T01:30:00.500000-05:00"],"extra":{"n":1.10,"s":"\r\n"},"ticket":"T-1","a \"b\"\n&c=%20 名":"odd","maker_code":null,"created_at":"2026-07-15T08:00:00-04:00","updated_at":"2026-07-15T08:00:00-04:00"}',NULL);
INSERT INTO "journal_records" VALUES(7,'01a2d675-4351-7000-8000-0062bd8a4ab3',1,NULL,'{"uuid":"01a2d675-4351-7000-8000-0062bd8a4ab3","status":"unpaid","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(7,'01a2d675-4351-7000-8000-01d7076e9802',1,NULL,'{"uuid":"01a2d675-4351-7000-8000-01d7076e9802","status":"paid","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(8,'01a2d675-42d7-7000-8000-0014849e99ee',1,'{"uuid":"01a2d675-42d7-7000-8000-0014849e99ee","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL,1);
INSERT INTO "journal_records" VALUES(9,'01a2d675-42d7-7000-8000-0014849e99ee',2,NULL,'{"uuid":"01a2d675-42d7-7000-8000-0014849e99ee","subject":"Printer jam","status":"open","owner_username":"member@example.com","fine":null,"staff_note":"third time","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}',NULL);
INSERT INTO "journal_records" VALUES(10,'01a2d675-42d7-7000-8000-01781d4a55c0',2,'{"updated_at":"2026-07-15T12:00:00Z","fine":5.00}','{"updated_at":"2026-07-15T12:00:00Z","fine":9.00}',NULL);
INSERT INTO "journal_records" VALUES(12,'01a2d675-47dd-7000-8000-01a7ea6b4923',2,'{"price":1.50}','{"price":1.75}',NULL);
CREATE TABLE known_sources (
	account TEXT NOT NULL, 
	source TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_known_sources PRIMARY KEY (account, source)
);
INSERT INTO "known_sources" VALUES('b5fc85e55755f9e0d030a10ab4429b6b2944855f9a0d60077fe832becbc41d72','unknown','2026-10-13 12:00:00.000000');
CREATE TABLE message_counts (
	domain_id INTEGER NOT NULL, 
	month TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	CONSTRAINT pk_message_counts PRIMARY KEY (domain_id, month, subject), 
	CONSTRAINT fk_message_counts_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id)
);
INSERT INTO "message_counts" VALUES(1,'2026-07','73f7e9c1-e5bc-403e-9261-eb9ba9926237',2);
INSERT INTO "message_counts" VALUES(1,'2026-07','domain',4);
INSERT INTO "message_counts" VALUES(1,'2026-07','c3a1018f-d9af-46ad-97d3-d98e9ecf227d',2);
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id TEXT NOT NULL, 
	turn INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	body JSON NOT NULL, 
	created_at DATETIME NOT NULL, folded_text TEXT, 
	CONSTRAINT fk_messages_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "messages" VALUES(1,'518cfd4e-f859-47c6-8bc9-079cb0f90b9e',1,'user','{"text":"hello","to_stand_in":false,"context":null}','2026-07-15 12:00:00.000000','hello');
INSERT INTO "messages" VALUES(2,'518cfd4e-f859-47c6-8bc9-079cb0f90b9e',1,'assistant','{"text":"Hello from the agent.","markdown":true,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(3,'talk',1,'user','{"text":"list customers","to_stand_in":false,"context":null}','2026-07-15 12:00:00.000000','list customers');
INSERT INTO "messages" VALUES(4,'talk',1,'assistant','{"text":"","markdown":true,"calls":[{"name":"search_customer","arguments":{},"problem":"","id":"ZbsCq5PIC"}],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(5,'talk',1,'tool','{"call_id":"ZbsCq5PIC","name":"search_customer","result":{"success":true,"operation":"search","schema":"customer","items":[{"uuid":"01a2d675-42b9-7000-8000-002be6e2615c","name":"Nordlys","email":"post@nordlys.example","region":"North","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"},{"uuid":"01a2d675-42b9-7000-8000-029cfc59e746","name":"Zürich Tools","email":null,"region":"North","created_at":"2026-07-15T12:00:00Z","updated_at":"2026-07-15T12:00:00Z"}],"count":2,"total":2,"reading":"customers","result_id":"ZbsCq5PIC"}}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(6,'talk',1,'assistant','{"text":"Two are yours.","markdown":true,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(7,'work',1,'user','{"text":"export the customers","to_stand_in":false,"context":null}','2026-07-15 12:00:00.000000','export the customers');
INSERT INTO "messages" VALUES(8,'work',1,'assistant','{"text":"","markdown":true,"calls":[{"name":"export_to_csv","arguments":{"query":{"entity":"customer"}},"problem":"","id":"58tDOuEGQ"}],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(9,'work',1,'tool','{"call_id":"58tDOuEGQ","name":"export_to_csv","result":{"success":true,"operation":"export","schema":"customer","reading":"customers","query":{"entity":"customer"},"items":[],"count":0,"total":3,"columns":["Name","Email","Region","Credit note"],"notes":[],"file":{"id":"6e18c373-e0c2-42bb-acfe-35d9441dc158","filename":"Customers 2026-07-15.csv","mime_type":"text/csv","size":138,"url":"/ai/v1/files/6e18c373-e0c2-42bb-acfe-35d9441dc158"},"result_id":"58tDOuEGQ"}}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(10,'work',1,'assistant','{"text":"Made.","markdown":true,"calls":[],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}','2026-07-15 12:00:00.000000',NULL);
INSERT INTO "messages" VALUES(11,'work',2,'user','{"text":"make order 1 12.50","to_stand_in":false,"context":null}','2026-07-15 12:00:00.000000','make order 1 12.50');
INSERT INTO "messages" VALUES(12,'work',2,'assistant','{"text":"","markdown":true,"calls":[{"name":"update_order","arguments":{"filters":{"number":1},"total":"12.50"},"problem":"","id":"DXt7YsKyb"}],"choices":[],"reasoning":"","error":"","stopped":false,"model_failed":false,"input_tokens":100,"output_tokens":10}','2026-07-15 12:00:00.000000',NULL);
CREATE TABLE metered_messages (
	id TEXT NOT NULL, 
	agent_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	conversation_id TEXT, 
	turn INTEGER NOT NULL, 
	tier TEXT NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	credits INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_metered_messages PRIMARY KEY (id), 
	CONSTRAINT fk_metered_messages_agent_id FOREIGN KEY(agent_id) REFERENCES agents (id), 
	CONSTRAINT fk_metered_messages_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "metered_messages" VALUES('msg_44aaebcd4a38c661b3d3',1,6,'518cfd4e-f859-47c6-8bc9-079cb0f90b9e',1,'Fast',100,10,1,'2026-07-15 12:00:00.000000');
CREATE TABLE pins (
	id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	"query" JSON NOT NULL, 
	kind TEXT NOT NULL, 
	drawing JSON, 
	scope JSON, 
	title TEXT NOT NULL, 
	is_renamed BOOLEAN NOT NULL, 
	unpinned_at DATETIME, 
	CONSTRAINT pk_pins PRIMARY KEY (id), 
	CONSTRAINT fk_pins_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_pins_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id) ON DELETE CASCADE
);
INSERT INTO "pins" VALUES('bd90e72e-f5b7-4c22-a140-b9a4b51868dd',1,1,0,'{"entity":"order","filters":{"status":"open"}}','table',NULL,NULL,'Still open',0,NULL);
CREATE TABLE policies (
	id INTEGER NOT NULL, 
	domain_id INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	namespace TEXT NOT NULL, 
	document JSON NOT NULL, 
	CONSTRAINT pk_policies PRIMARY KEY (id), 
	CONSTRAINT fk_policies_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_policies_domain_id_role_namespace UNIQUE (domain_id, role, namespace)
);
INSERT INTO "policies" VALUES(1,1,'sales','default','{"role":"sales","namespace":"default","default_access":"none","rules":[{"entity":"customer","can_create":true,"can_update":true,"can_delete":true,"filter_field":"region","filter_match":"$user.region","hidden_fields":["credit_note"]},{"entity":"order","can_create":true,"can_update":true,"filter_field":"customer.region","filter_match":"$user.region","hidden_fields":["cost"]}]}');
INSERT INTO "policies" VALUES(2,1,'member','default','{"role":"member","namespace":"default","default_access":"none","rules":[{"entity":"ticket","can_create":true,"can_update":true,"can_delete":true,"filter_field":"owner_username","filter_match":"$user.name","hidden_fields":["staff_note"],"readonly_fields":["fine"]}]}');
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	name TEXT NOT NULL, 
	domain_id INTEGER NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id), 
	CONSTRAINT fk_projects_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_projects_domain_id_name UNIQUE (domain_id, name), 
	CONSTRAINT uq_projects_uuid UNIQUE (uuid)
);
INSERT INTO "projects" VALUES(1,'6c04b9be-8699-4db6-a9a2-bb6bc0b46209','default-project',1);
CREATE TABLE provider_accounts (
	domain_id INTEGER NOT NULL, 
	issuer TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	CONSTRAINT pk_provider_accounts PRIMARY KEY (domain_id, issuer, subject), 
	CONSTRAINT fk_provider_accounts_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT fk_provider_accounts_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_provider_accounts_user_id_issuer UNIQUE (user_id, issuer)
);
INSERT INTO "provider_accounts" VALUES(1,'https://id.example.com','subject-1',6);
CREATE TABLE quotas (
	domain_id INTEGER NOT NULL, 
	subject TEXT NOT NULL, 
	messages INTEGER NOT NULL, 
	CONSTRAINT pk_quotas PRIMARY KEY (domain_id, subject), 
	CONSTRAINT fk_quotas_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id)
);
INSERT INTO "quotas" VALUES(1,'domain',100);
INSERT INTO "quotas" VALUES(1,'73f7e9c1-e5bc-403e-9261-eb9ba9926237',5);
CREATE TABLE records_1 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 TEXT, 
	c4_folded TEXT, 
	c5 TEXT, 
	c5_folded TEXT, 
	c6 DATETIME, 
	c7 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_1" VALUES(1,1,1,'01a2d675-42b9-7000-8000-002be6e2615c','Nordlys',NULL,'post@nordlys.example',NULL,'North',NULL,'pays late',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_1" VALUES(2,1,1,'01a2d675-42b9-7000-8000-012f20150899','Solana',NULL,'hola@solana.example',NULL,'South',NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_1" VALUES(3,1,1,'01a2d675-42b9-7000-8000-029cfc59e746','Zürich Tools','zürich tools',NULL,NULL,'North',NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_1" VALUES(4,2,1,'01a2d675-42e5-7000-8000-005ba5945727','Faraway',NULL,'post@nordlys.example',NULL,'North',NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_2 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 BIGINT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 BIGINT, 
	c5 BIGINT, 
	c6 DATE, 
	c7 DATETIME, 
	c8 TEXT, 
	c8_folded TEXT, 
	c9 DATETIME, 
	c10 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_2" VALUES(1,1,1,'01a2d675-42cc-7000-8000-0097241fce6a',1,'open',NULL,1000,400,'2026-06-30',NULL,'01a2d675-42b9-7000-8000-002be6e2615c',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_2" VALUES(2,1,1,'01a2d675-42cc-7000-8000-01c269643ed8',2,'shipped',NULL,25050,9000,NULL,NULL,'01a2d675-42b9-7000-8000-002be6e2615c',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_2" VALUES(3,1,1,'01a2d675-42cc-7000-8000-02ad96ba8143',3,'open',NULL,9999,7000,'2026-07-20',NULL,'01a2d675-42b9-7000-8000-012f20150899',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_2" VALUES(4,1,1,'01a2d675-42cc-7000-8000-0387cb4f242f',4,'open',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_3 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 TEXT, 
	c4_folded TEXT, 
	c5 BIGINT, 
	c6 TEXT, 
	c6_folded TEXT, 
	c7 DATETIME, 
	c8 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_3" VALUES(1,1,2,'01a2d675-42d7-7000-8000-0014849e99ee','Printer jam',NULL,'open',NULL,'member@example.com',NULL,NULL,'third time',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_3" VALUES(2,1,2,'01a2d675-42d7-7000-8000-01781d4a55c0','Lost badge',NULL,'open',NULL,'member@example.com',NULL,900,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_3" VALUES(3,1,1,'01a2d675-42d7-7000-8000-02f1ef82ee66','Door code',NULL,'open',NULL,'other@example.com',NULL,NULL,NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_4 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 BIGINT, 
	c4 DATETIME, 
	c5 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_4" VALUES(1,1,1,'01a2d675-4323-7000-8000-007f6edf00df','Acme',NULL,7,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_4" VALUES(2,1,1,'01a2d675-4323-7000-8000-013a7f70581b','Acorn',NULL,8,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_4" VALUES(3,1,1,'01a2d675-4323-7000-8000-0213de498a09','Keyless',NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_5 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 TEXT, 
	c3_folded TEXT, 
	c4 TEXT, 
	c4_folded TEXT, 
	c5 BIGINT, 
	c6 BIGINT, 
	c7 DOUBLE, 
	c8 BOOLEAN, 
	c9 DATE, 
	c10 DATETIME, 
	c11 DATETIME, 
	c12 TEXT, 
	c12_folded TEXT, 
	c13 TEXT, 
	c13_folded TEXT, 
	c14 TEXT, 
	c14_folded TEXT, 
	c15 TEXT, 
	c15_folded TEXT, 
	c16 TEXT, 
	c17 TEXT, 
	c17_folded TEXT, 
	c18 TEXT, 
	c18_folded TEXT, 
	c19 BIGINT, 
	c20 DATETIME, 
	c21 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_5" VALUES(1,1,1,'01a2d675-432d-7000-8000-00053500026e',' Bolt ',NULL,'onetwo',NULL,'

first
second </textarea> 
',NULL,9223372036854775807,9007199254740993001,1.23456789012345665031e-30,0,'0099-01-02','2026-11-01 06:30:00.123456','1850-01-01 12:00:00.000000',NULL,NULL,'["a\nb",""," c"]','a
b c','["L","S","L"]','lsl','["2026-11-01T01:30:00.500000-05:00"]','2026-11-01 06:30:00.500000+00:00','{"n":1.10,"s":"\r\n"}','T-1',NULL,'odd',NULL,NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_6 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 DATETIME, 
	c4 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_6" VALUES(1,1,1,'01a2d675-4351-7000-8000-0062bd8a4ab3','unpaid',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_6" VALUES(2,1,1,'01a2d675-4351-7000-8000-01d7076e9802','paid',NULL,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE records_7 (
	id INTEGER NOT NULL, 
	tenant_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	c1 TEXT, 
	c2 TEXT, 
	c2_folded TEXT, 
	c3 BIGINT, 
	c4 DATETIME, 
	c5 DATETIME, 
	PRIMARY KEY (id)
);
INSERT INTO "records_7" VALUES(1,1,2,'01a2d675-47dd-7000-8000-01a7ea6b4923','007',NULL,175,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
INSERT INTO "records_7" VALUES(2,1,1,'01a2d675-47dd-7000-8000-0274cb722805','008',NULL,200,'2026-07-15 12:00:00.000000','2026-07-15 12:00:00.000000');
CREATE TABLE retired_ids (
	table_name TEXT NOT NULL, 
	last_id INTEGER NOT NULL, 
	CONSTRAINT pk_retired_ids PRIMARY KEY (table_name)
);
INSERT INTO "retired_ids" VALUES('tenants',3);
INSERT INTO "retired_ids" VALUES('users',7);
CREATE TABLE schemas (
	id INTEGER NOT NULL, 
	domain_id INTEGER NOT NULL, 
	namespace TEXT NOT NULL, 
	type TEXT NOT NULL, 
	document JSON NOT NULL, 
	layout JSON NOT NULL, 
	CONSTRAINT pk_schemas PRIMARY KEY (id), 
	CONSTRAINT fk_schemas_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT uq_schemas_domain_id_namespace_type UNIQUE (domain_id, namespace, type)
);
INSERT INTO "schemas" VALUES(1,1,'default','customer','{"name":"Customer","attributes":[{"name":"name","type":"string","mandatory":true},{"name":"email","type":"string","unique":true},{"name":"region","type":"string"},{"name":"credit_note","type":"text"}]}','{"table":"records_1","columns":{"uuid":"c1","name":"c2","email":"c3","region":"c4","credit_note":"c5","created_at":"c6","updated_at":"c7"},"last_number":7}');
INSERT INTO "schemas" VALUES(2,1,'default','order','{"name":"Order","attributes":[{"name":"number","type":"integer","unique":true},{"name":"status","type":"string","values":["open","shipped","cancelled"],"default":"open"},{"name":"total","type":"decimal"},{"name":"cost","type":"decimal"},{"name":"due","type":"date"},{"name":"placed_at","type":"datetime"}],"references":[{"name":"Customer","back_ref_name":"orders"}]}','{"table":"records_2","columns":{"uuid":"c1","number":"c2","status":"c3","total":"c4","cost":"c5","due":"c6","placed_at":"c7","customer_uuid":"c8","created_at":"c9","updated_at":"c10"},"last_number":10}');
INSERT INTO "schemas" VALUES(3,1,'default','ticket','{"name":"Ticket","attributes":[{"name":"subject","type":"string","mandatory":true},{"name":"status","type":"string","values":["open","closed"],"default":"open"},{"name":"owner_username","type":"string"},{"name":"fine","type":"decimal"},{"name":"staff_note","type":"text"}]}','{"table":"records_3","columns":{"uuid":"c1","subject":"c2","status":"c3","owner_username":"c4","fine":"c5","staff_note":"c6","created_at":"c7","updated_at":"c8"},"last_number":8}');
INSERT INTO "schemas" VALUES(4,1,'default','maker','{"name":"Maker","attributes":[{"name":"name"},{"name":"code","type":"integer"}]}','{"table":"records_4","columns":{"uuid":"c1","name":"c2","code":"c3","created_at":"c4","updated_at":"c5"},"last_number":5}');
INSERT INTO "schemas" VALUES(5,1,'default','sample','{"name":"Sample","attributes":[{"name":"name","mandatory":true,"description":"As on its label."},{"name":"line"},{"name":"notes","type":"text"},{"name":"count","type":"integer","default":1},{"name":"price","type":"decimal","scale":3},{"name":"ratio","type":"float"},{"name":"passed","type":"boolean"},{"name":"made","type":"date","default":"today"},{"name":"seen","type":"datetime"},{"name":"founded","type":"datetime"},{"name":"grade","values":["A","B"]},{"name":"tags","list":true},{"name":"sizes","list":true,"values":["S","M","L"]},{"name":"visits","type":"datetime","list":true},{"name":"extra","type":"json"},{"name":"ticket"},{"name":"a \"b\"\n&c=%20 名"},{"name":"maker_code","type":"integer"}],"references":[{"name":"Maker","field":"maker_code","to":"code"}]}','{"table":"records_5","columns":{"uuid":"c1","name":"c2","line":"c3","notes":"c4","count":"c5","price":"c6","ratio":"c7","passed":"c8","made":"c9","seen":"c10","founded":"c11","grade":"c12","tags":"c13","sizes":"c14","visits":"c15","extra":"c16","ticket":"c17","a \"b\"\n&c=%20 名":"c18","maker_code":"c19","created_at":"c20","updated_at":"c21"},"last_number":21}');
INSERT INTO "schemas" VALUES(6,1,'default','invoice','{"name":"Invoice","aliases":["bill"],"attributes":[{"name":"status","type":"string","values":["unpaid","paid"],"value_aliases":{"unpaid":["owing"]}}]}','{"table":"records_6","columns":{"uuid":"c1","status":"c2","created_at":"c3","updated_at":"c4"},"last_number":4}');
INSERT INTO "schemas" VALUES(7,1,'default','part','{"name":"part","namespace":"default","label":"Part","attributes":[{"name":"code","type":"string","label":"Code"},{"name":"price","type":"decimal","scale":2,"label":"Price"}],"references":[]}','{"table":"records_7","columns":{"uuid":"c1","code":"c2","price":"c3","created_at":"c4","updated_at":"c5"},"last_number":5}');
CREATE TABLE sign_ins (
	id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	refresh_id TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, vouched_until DATETIME, spent_refresh_id TEXT, refreshed_at DATETIME, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (id), 
	CONSTRAINT fk_sign_ins_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sign_ins_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "sign_ins" VALUES('04c76c4f-c2e8-4e4e-ba0f-9735c89b684a',1,1,'d8161c67-0f1a-44fd-8f8b-c7aeecffe84f','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('bf650c1e-ab84-47d8-baaa-b22d3dc61cbb',2,2,'335bf4f5-2495-49dd-be1b-8c4c22ce227c','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('e138e05b-0cde-4205-8332-7b66a7d75d30',3,1,'9910a440-a3bb-4b27-acda-1f4cbd96b48c','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('3d80299d-4b35-4e8c-a662-20dc55d8837b',4,1,'8f8d5ffe-5e22-46fb-b412-2f4cc2716afd','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('3bdbeb23-0c80-47d6-bb82-0b3189698330',5,1,'e22d7b71-a750-40d7-9997-4398f5a3aa59','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('9c35996a-3991-41b3-acd0-599b61f78390',6,1,'d1d82c86-5a14-4b76-8d7a-a7100f5a4a00','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('cf51226a-81b0-4976-b5c8-a10f415c80b4',6,1,'ddacd8e3-bd8a-4bfe-8f64-c2a9830f5133','2026-08-14 12:00:00.000000',NULL,NULL,NULL);
INSERT INTO "sign_ins" VALUES('966f7d5b-af7c-407d-8074-44137df7b17f',8,1,'a73c7964-64c4-4d02-bd55-a4c9934cdd8b','2026-07-15 21:00:00.000000','2026-07-15 20:00:00.000000',NULL,NULL);
INSERT INTO "sign_ins" VALUES('2ca2c15b-cccd-4a68-ae78-d2e02bd3b4c5',6,1,'de891630-b557-4104-bd04-553629674b87','2026-07-29 12:00:00.000000',NULL,NULL,NULL);
CREATE TABLE spent_vouchers (
	domain_id INTEGER NOT NULL, 
	jti TEXT NOT NULL, 
	spent_at DATETIME NOT NULL, 
	CONSTRAINT pk_spent_vouchers PRIMARY KEY (domain_id, jti), 
	CONSTRAINT fk_spent_vouchers_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id)
);
INSERT INTO "spent_vouchers" VALUES(1,'3add960d9b4f369e28489ae7a4e38f38ea3634a31cddfa9cb27e4a5eb19d5499','2026-07-15 12:00:00.000000');
ANALYZE "sqlite_master";
INSERT INTO "sqlite_stat1" VALUES('records_7','records_7_uuid','2 1');
INSERT INTO "sqlite_stat1" VALUES('records_7','records_7_tenant','2 2');
CREATE TABLE tenants (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	name TEXT NOT NULL, 
	project_id INTEGER NOT NULL, 
	CONSTRAINT pk_tenants PRIMARY KEY (id), 
	CONSTRAINT fk_tenants_project_id FOREIGN KEY(project_id) REFERENCES projects (id), 
	CONSTRAINT uq_tenants_project_id_name UNIQUE (project_id, name), 
	CONSTRAINT uq_tenants_uuid UNIQUE (uuid)
);
INSERT INTO "tenants" VALUES(1,'dce2cf22-c2fe-4acd-a89d-72d7828e2d0a','default-tenant',1);
INSERT INTO "tenants" VALUES(2,'1766d5b8-f26f-4f9f-93b8-bb0ed1bcbdca','elsewhere',1);
CREATE TABLE upload_parts (
	upload_id TEXT NOT NULL, 
	file INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_upload_parts PRIMARY KEY (upload_id, file, position), 
	CONSTRAINT fk_upload_parts_upload_id FOREIGN KEY(upload_id) REFERENCES uploads (id) ON DELETE CASCADE
);
INSERT INTO "upload_parts" VALUES('2a33625f-485e-4c88-baca-45fd2cfb2e0e',0,0,X'6E0A310A');
CREATE TABLE uploads (
	id TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	run TEXT NOT NULL, 
	state JSON NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_uploads PRIMARY KEY (id), 
	CONSTRAINT fk_uploads_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_uploads_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id) ON DELETE CASCADE
);
INSERT INTO "uploads" VALUES('2a33625f-485e-4c88-baca-45fd2cfb2e0e',1,1,'previewing','621418d0-605f-4839-85d5-cdddad37219d','{"names":["waiting.csv"],"options":{},"is_whole":true}','2026-07-15 12:00:00.000000');
CREATE TABLE users (
	id INTEGER NOT NULL, 
	uuid TEXT NOT NULL, 
	domain_id INTEGER NOT NULL, 
	tenant_id INTEGER NOT NULL, 
	email TEXT NOT NULL, 
	full_name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	password_hash TEXT, 
	timezone TEXT NOT NULL, 
	attributes JSON NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, follows_browser BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT fk_users_domain_id FOREIGN KEY(domain_id) REFERENCES domains (id), 
	CONSTRAINT fk_users_tenant_id FOREIGN KEY(tenant_id) REFERENCES tenants (id), 
	CONSTRAINT uq_users_email_domain_id UNIQUE (email, domain_id), 
	CONSTRAINT uq_users_uuid UNIQUE (uuid)
);
INSERT INTO "users" VALUES(1,'c3a1018f-d9af-46ad-97d3-d98e9ecf227d',1,1,'admin@example.com','admin','domain_admin',NULL,'UTC','{}',0,'2027-01-02 12:52:18.728197',1);
INSERT INTO "users" VALUES(2,'243a82d6-d78c-4847-ae15-a41c0bcecf89',1,2,'outsider@example.com','outsider','domain_admin',NULL,'UTC','{}',0,'2027-01-02 12:52:18.786595',1);
INSERT INTO "users" VALUES(3,'3720b65d-2658-43df-b0cd-2c1a280751a7',1,1,'sales@example.com','sales','sales',NULL,'UTC','{"region":"North"}',0,'2027-01-02 12:52:18.797796',1);
INSERT INTO "users" VALUES(4,'fe8e18e2-9fbd-486c-8cfd-5c33b8c918cb',1,1,'member@example.com','member','member',NULL,'UTC','{}',0,'2027-01-02 12:52:18.804875',1);
INSERT INTO "users" VALUES(5,'1c1413a8-dd23-477b-bab1-0ca3879990dd',1,1,'ny@example.com','ny','domain_admin',NULL,'America/New_York','{}',0,'2027-01-02 12:52:18.841369',0);
INSERT INTO "users" VALUES(6,'73f7e9c1-e5bc-403e-9261-eb9ba9926237',1,1,'ada@example.com','Ada Łęcka','sales','scrypt:32768:8:1$JeoA3De1GTU5rC0y$0ab82ea4cf065632215d6880ba43a751f71cd7177b0e52c80cf569a78176213cb32bfa524b17fae0aa074d45b1e8f08268088270363dbf30f1157c32618dcad2','UTC','{"region":"North"}',0,'2027-01-02 12:52:19.141577',1);
INSERT INTO "users" VALUES(8,'967ad71c-72d6-4ae4-a0d1-ff29ad86b8f7',1,1,'guest@example.com','guest','sales',NULL,'UTC','{"region":"North"}',0,'2027-01-02 12:52:19.825691',1);
CREATE INDEX ix_conversations_user_id_tenant_id_updated_at ON conversations (user_id, tenant_id, updated_at);
CREATE INDEX ix_sign_ins_expires_at ON sign_ins (expires_at);
CREATE INDEX ix_sign_ins_user_id ON sign_ins (user_id);
CREATE INDEX ix_gates_conversation_id ON gates (conversation_id);
CREATE INDEX ix_journal_records_record_uuid ON journal_records (record_uuid);
CREATE INDEX ix_messages_conversation_id_turn ON messages (conversation_id, turn);
CREATE INDEX ix_journal_schema_id_tenant_id_operation ON journal (schema_id, tenant_id, operation);
CREATE INDEX ix_exports_conversation_id ON exports (conversation_id);
CREATE INDEX ix_exports_created_at ON exports (created_at);
CREATE UNIQUE INDEX ix_journal_undoes ON journal (undoes);
CREATE INDEX ix_journal_conversation_id ON journal (conversation_id);
CREATE INDEX ix_journal_tenant_id_id ON journal (tenant_id, id);
CREATE INDEX ix_conversations_is_kept_updated_at ON conversations (is_kept, updated_at);
CREATE INDEX ix_agents_domain_id_id ON agents (domain_id, id);
CREATE INDEX ix_metered_messages_agent_id_created_at ON metered_messages (agent_id, created_at);
CREATE INDEX ix_metered_messages_conversation_id_turn ON metered_messages (conversation_id, turn);
CREATE INDEX ix_conversations_agent_id_user_id_tenant_id_updated_at_id ON conversations (agent_id, user_id, tenant_id, updated_at, id);
CREATE INDEX ix_pins_user_id_tenant_id ON pins (user_id, tenant_id);
CREATE INDEX ix_spent_vouchers_spent_at ON spent_vouchers (spent_at);
CREATE INDEX ix_failed_attempts_account ON failed_attempts (account);
CREATE INDEX ix_failed_attempts_failed_at ON failed_attempts (failed_at);
CREATE INDEX ix_known_sources_expires_at ON known_sources (expires_at);
CREATE INDEX records_1_tenant ON records_1 (tenant_id);
CREATE UNIQUE INDEX records_1_uuid ON records_1 (c1);
CREATE UNIQUE INDEX records_1_c3_unique ON records_1 (coalesce(c3_folded, lower(c3)), tenant_id);
CREATE INDEX records_2_tenant ON records_2 (tenant_id);
CREATE UNIQUE INDEX records_2_uuid ON records_2 (c1);
CREATE UNIQUE INDEX records_2_c2_unique ON records_2 (c2, tenant_id);
CREATE INDEX records_2_c8_lookup ON records_2 (coalesce(c8_folded, lower(c8)), tenant_id);
CREATE INDEX records_3_tenant ON records_3 (tenant_id);
CREATE UNIQUE INDEX records_3_uuid ON records_3 (c1);
CREATE INDEX records_4_tenant ON records_4 (tenant_id);
CREATE UNIQUE INDEX records_4_uuid ON records_4 (c1);
CREATE UNIQUE INDEX records_4_c3_unique ON records_4 (c3, tenant_id);
CREATE INDEX records_5_tenant ON records_5 (tenant_id);
CREATE UNIQUE INDEX records_5_uuid ON records_5 (c1);
CREATE INDEX records_5_c19_lookup ON records_5 (c19, tenant_id);
CREATE INDEX records_6_tenant ON records_6 (tenant_id);
CREATE UNIQUE INDEX records_6_uuid ON records_6 (c1);
CREATE INDEX records_7_tenant ON records_7 (tenant_id);
CREATE UNIQUE INDEX records_7_uuid ON records_7 (c1);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('messages',12);
COMMIT;
