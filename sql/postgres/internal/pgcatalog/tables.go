package pgcatalog

import (
	"slices"
	"sync"
)

var systemTables = sync.OnceValue(func() []table {
	return slices.Concat(inSchema(systemSchema, catalogTables()), inSchema(systemSchema, emptyTables()), inSchema(informationSchema, standardTables()))
})

func inSchema(schema string, tables []table) []table {
	for i := range tables {
		tables[i].schema = schema
	}
	return tables
}

func catalogTables() []table {
	return []table{
		{name: "pg_namespace", oid: namespaceOID, rows: namespaceRows, columns: "oid:oid nspname:name nspowner:oid=10 nspacl:_text"},
		{name: "pg_class", oid: classOID, rows: classRows, columns: `oid:oid relname:name relnamespace:oid reltype:oid=0 reloftype:oid=0
			relowner:oid=10 relam:oid=0 relfilenode:oid=0 reltablespace:oid=0 relpages:int4=0 reltuples:float4=-1 relallvisible:int4=0
			reltoastrelid:oid=0 relhasindex:bool=f relisshared:bool=f relpersistence:char relkind:char relnatts:int2 relchecks:int2=0
			relhasrules:bool=f relhastriggers:bool=f relhassubclass:bool=f relrowsecurity:bool=f relforcerowsecurity:bool=f
			relispopulated:bool=t relreplident:char relispartition:bool=f relrewrite:oid=0 relacl:_text reloptions:_text relpartbound:text`},
		{name: "pg_attribute", oid: 1249, columnRows: attributeRows, columns: `attrelid:oid attname:name atttypid:oid attstattarget:int4=-1
			attlen:int2 attnum:int2 attndims:int4 attcacheoff:int4=-1 atttypmod:int4 attbyval:bool attalign:char=i attstorage:char
			attcompression:char= attnotnull:bool atthasdef:bool atthasmissing:bool=f attidentity:char= attgenerated:char=
			attisdropped:bool=f attislocal:bool=t attinhcount:int4=0 attcollation:oid attacl:_text attoptions:_text attfdwoptions:_text`},
		{name: "pg_type", oid: 1247, rows: typeRows, columns: `oid:oid typname:name typnamespace:oid=11 typowner:oid=10 typlen:int2
			typbyval:bool typtype:char typcategory:char typispreferred:bool=f typisdefined:bool=t typdelim:char=, typrelid:oid=0
			typelem:oid typarray:oid typinput:text typoutput:text typreceive:text typsend:text typalign:char=i typstorage:char
			typnotnull:bool=f typbasetype:oid=0 typtypmod:int4=-1 typndims:int4=0 typcollation:oid typdefaultbin:text typdefault:text
			typacl:_text`},
		{name: "pg_database", oid: 1262, rows: databaseRows, columns: `oid:oid=5 datname:name datdba:oid=10 encoding:int4=6
			datlocprovider:char=c datistemplate:bool=f datallowconn:bool=t datconnlimit:int4=-1 dattablespace:oid=1663
			datcollate:text=C datctype:text=C.UTF-8 daticulocale:text datcollversion:text datacl:_text`},
		{name: "pg_attrdef", oid: 2604, rows: defaultRows, columns: "oid:oid adrelid:oid adnum:int2 adbin:text"},
		{name: "pg_description", oid: 2609, rows: descriptionRows, columns: "objoid:oid classoid:oid objsubid:int4=0 description:text"},
		{name: "pg_collation", oid: 3456, rows: oneRow, columns: `oid:oid=100 collname:name=default collnamespace:oid=11 collowner:oid=10
			collprovider:char=d collisdeterministic:bool=t collencoding:int4=-1 collcollate:text collctype:text colliculocale:text
			collversion:text`},
		{name: "pg_tablespace", oid: 1213, rows: oneRow, columns: "oid:oid=1663 spcname:name=pg_default spcowner:oid=10 spcacl:_text spcoptions:_text"},
		{name: "pg_roles", rows: userRows, columns: `rolname:name rolsuper:bool=f rolinherit:bool=t rolcreaterole:bool=f rolcreatedb:bool=f
			rolcanlogin:bool=t rolreplication:bool=f rolconnlimit:int4=-1 rolpassword:text=******** rolvaliduntil:timestamptz
			rolbypassrls:bool=f rolconfig:_text oid:oid=10`},
		{name: "pg_user", rows: userRows, columns: `usename:name usesysid:oid=10 usecreatedb:bool=f usesuper:bool=f userepl:bool=f
			usebypassrls:bool=f passwd:text=******** valuntil:timestamptz useconfig:_text`},
		{name: "pg_settings", rows: settingRows, columns: `name:text setting:text unit:text category:text short_desc:text extra_desc:text
			context:text vartype:text=string source:text min_val:text max_val:text enumvals:_text boot_val:text reset_val:text
			pending_restart:bool=f`},
		{name: "pg_tables", rows: listed(false), columns: `schemaname:name tablename:name tableowner:name tablespace:name hasindexes:bool=f
			hasrules:bool=f hastriggers:bool=f rowsecurity:bool=f`},
		{name: "pg_views", rows: listed(true), columns: "schemaname:name viewname:name viewowner:name definition:text"},
	}
}

// emptyTables describe the kinds of object that gosql lacks. Clients join them all the same.
func emptyTables() []table {
	return []table{
		{name: "pg_am", oid: 2601, columns: "oid:oid amname:name amhandler:text amtype:char"},
		{name: "pg_auth_members", oid: 1261, columns: "roleid:oid member:oid grantor:oid admin_option:bool"},
		{name: "pg_constraint", oid: 2606, columns: `oid:oid conname:name connamespace:oid contype:char condeferrable:bool condeferred:bool
			convalidated:bool conrelid:oid contypid:oid conindid:oid conparentid:oid confrelid:oid confupdtype:char confdeltype:char
			confmatchtype:char conislocal:bool coninhcount:int4 connoinherit:bool conkey:_int2 confkey:_int2 conpfeqop:_oid
			conppeqop:_oid conffeqop:_oid confdelsetcols:_int2 conexclop:_oid conbin:text`},
		{name: "pg_depend", oid: 2608, columns: "classid:oid objid:oid objsubid:int4 refclassid:oid refobjid:oid refobjsubid:int4 deptype:char"},
		{name: "pg_enum", oid: 3501, columns: "oid:oid enumtypid:oid enumsortorder:float4 enumlabel:name"},
		{name: "pg_extension", oid: 3079, columns: `oid:oid extname:name extowner:oid extnamespace:oid extrelocatable:bool extversion:text
			extconfig:_oid extcondition:_text`},
		{name: "pg_foreign_table", oid: 3118, columns: "ftrelid:oid ftserver:oid ftoptions:_text"},
		{name: "pg_index", oid: 2610, columns: `indexrelid:oid indrelid:oid indnatts:int2 indnkeyatts:int2 indisunique:bool
			indnullsnotdistinct:bool indisprimary:bool indisexclusion:bool indimmediate:bool indisclustered:bool indisvalid:bool
			indcheckxmin:bool indisready:bool indislive:bool indisreplident:bool indkey:_int2 indcollation:_oid indclass:_oid
			indoption:_int2 indexprs:text indpred:text`},
		{name: "pg_indexes", columns: "schemaname:name tablename:name indexname:name tablespace:name indexdef:text"},
		{name: "pg_inherits", oid: 2611, columns: "inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool"},
		{name: "pg_language", oid: 2612, columns: "oid:oid lanname:name lanowner:oid lanispl:bool lanpltrusted:bool lanacl:_text"},
		{name: "pg_matviews", columns: `schemaname:name matviewname:name matviewowner:name tablespace:name hasindexes:bool
			ispopulated:bool definition:text`},
		{name: "pg_opclass", oid: 2616, columns: `oid:oid opcmethod:oid opcname:name opcnamespace:oid opcowner:oid opcfamily:oid
			opcintype:oid opcdefault:bool opckeytype:oid`},
		{name: "pg_partitioned_table", oid: 3350, columns: `partrelid:oid partstrat:char partnatts:int2 partdefid:oid partattrs:_int2
			partclass:_oid partcollation:_oid partexprs:text`},
		{name: "pg_policy", oid: 3256, columns: `oid:oid polname:name polrelid:oid polcmd:char polpermissive:bool polroles:_oid
			polqual:text polwithcheck:text`},
		{name: "pg_proc", oid: 1255, columns: `oid:oid proname:name pronamespace:oid proowner:oid prolang:oid procost:float4
			prorows:float4 provariadic:oid prokind:char prosecdef:bool proleakproof:bool proisstrict:bool proretset:bool
			provolatile:char proparallel:char pronargs:int2 pronargdefaults:int2 prorettype:oid proargtypes:_oid proallargtypes:_oid
			proargmodes:_char proargnames:_text proargdefaults:text prosrc:text probin:text proconfig:_text proacl:_text`},
		{name: "pg_publication", oid: 6104, columns: `oid:oid pubname:name pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool
			pubdelete:bool pubtruncate:bool pubviaroot:bool`},
		{name: "pg_publication_namespace", oid: 6237, columns: "oid:oid pnpubid:oid pnnspid:oid"},
		{name: "pg_publication_rel", oid: 6106, columns: "oid:oid prpubid:oid prrelid:oid prqual:text prattrs:_int2"},
		{name: "pg_range", oid: 3541, columns: "rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid"},
		{name: "pg_rewrite", oid: 2618, columns: `oid:oid rulename:name ev_class:oid ev_type:char ev_enabled:char is_instead:bool
			ev_qual:text ev_action:text`},
		{name: "pg_sequence", oid: 2224, columns: `seqrelid:oid seqtypid:oid seqstart:int8 seqincrement:int8 seqmax:int8 seqmin:int8
			seqcache:int8 seqcycle:bool`},
		{name: "pg_shdescription", oid: 2396, columns: "objoid:oid classoid:oid description:text"},
		{name: "pg_stat_user_tables", columns: "relid:oid schemaname:name relname:name seq_scan:int8 n_live_tup:int8 n_dead_tup:int8"},
		{name: "pg_statistic_ext", oid: 3381, columns: `oid:oid stxrelid:oid stxname:name stxnamespace:oid stxowner:oid stxstattarget:int4
			stxkeys:_int2 stxkind:_char stxexprs:text`},
		{name: "pg_trigger", oid: 2620, columns: `oid:oid tgrelid:oid tgparentid:oid tgname:name tgfoid:oid tgtype:int2 tgenabled:char
			tgisinternal:bool tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool tginitdeferred:bool`},
	}
}

func standardTables() []table {
	const (
		ofTable      = "table_catalog:name table_schema:name table_name:name "
		ofConstraint = "constraint_catalog:name constraint_schema:name constraint_name:name "
	)
	return []table{
		{name: "schemata", rows: schemataRows, columns: `catalog_name:name schema_name:name schema_owner:name
			default_character_set_catalog:name default_character_set_schema:name default_character_set_name:name sql_path:text`},
		{name: "tables", rows: standardTableRows, columns: ofTable + `table_type:text self_referencing_column_name:name
			reference_generation:text user_defined_type_catalog:name user_defined_type_schema:name user_defined_type_name:name
			is_insertable_into:text is_typed:text=NO commit_action:text`},
		{name: "views", rows: listed(true), columns: ofTable + "view_definition:text check_option:text=NONE is_updatable:text=NO is_insertable_into:text=NO"},
		{name: "columns", columnRows: standardColumnRows, columns: ofTable + `column_name:name ordinal_position:int4 column_default:text
			is_nullable:text data_type:text character_maximum_length:int4 character_octet_length:int4 numeric_precision:int4
			numeric_precision_radix:int4 numeric_scale:int4 datetime_precision:int4 interval_type:text interval_precision:int4
			character_set_catalog:name character_set_schema:name character_set_name:name collation_catalog:name collation_schema:name
			collation_name:name domain_catalog:name domain_schema:name domain_name:name udt_catalog:name udt_schema:name=pg_catalog
			udt_name:name scope_catalog:name scope_schema:name scope_name:name maximum_cardinality:int4 dtd_identifier:name
			is_self_referencing:text=NO is_identity:text=NO identity_generation:text identity_start:text identity_increment:text
			identity_maximum:text identity_minimum:text identity_cycle:text=NO is_generated:text=NEVER generation_expression:text
			is_updatable:text=NO`},
		{name: "table_constraints", columns: ofConstraint + ofTable + "constraint_type:text is_deferrable:text initially_deferred:text enforced:text"},
		{name: "key_column_usage", columns: ofConstraint + ofTable + "column_name:name ordinal_position:int4 position_in_unique_constraint:int4"},
		{name: "constraint_column_usage", columns: ofTable + "column_name:name " + ofConstraint},
		{name: "referential_constraints", columns: ofConstraint + `unique_constraint_catalog:name unique_constraint_schema:name
			unique_constraint_name:name match_option:text update_rule:text delete_rule:text`},
	}
}
