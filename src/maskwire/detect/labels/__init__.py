"""What a label means, in any language and spelling: `dob`, `Geburtsdatum`, `SSN__c`, `電話番号`."""
